import { InputError, type Picture, toPicture } from "./picture.ts";

/** Browsers decode SVG only through an <img>, which a worker lacks. */
async function decodeDrawing(file: File): Promise<Picture | undefined> {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    await image.decode();
    return toPicture(image, { width: image.naturalWidth, height: image.naturalHeight });
  } catch {
    return undefined;
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

function decodePhoto(file: File, signal: AbortSignal): Promise<Picture | undefined> {
  const worker = new Worker(new URL("./decode-worker.ts", import.meta.url), { type: "module" });
  return new Promise<Picture | undefined>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => reject(new InputError("Part of this page did not load. Reload it and try again."));
    worker.postMessage(file);
  }).finally(() => worker.terminate());
}

/** Decodes any image that the browser can. `signal` abandons a photo's decoding. */
export async function decode(file: File, signal: AbortSignal): Promise<Picture> {
  const picture = await (file.type === "image/svg+xml" ? decodeDrawing(file) : decodePhoto(file, signal));
  if (picture) return picture;
  throw new InputError(
    file.type.startsWith("image/")
      ? `“${file.name}” is damaged, or is of a kind or size that this browser cannot open.`
      : `“${file.name}” is not a picture. Try a JPEG, PNG, WebP or SVG.`,
  );
}
