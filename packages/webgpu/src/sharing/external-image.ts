import { type DeviceImage, HalyardError, type OnStream } from "@halyard/core";
import { TextureUsage } from "../flags.ts";
import { typeNameOf, wrongType } from "../handles.ts";
import { placeOf } from "./arguments.ts";
import type { Global } from "./host-types.ts";

/** What the browser's copy needs of its destination. A wrapped texture may have less. */
const DIRECT_USAGE = TextureUsage.COPY_DST | TextureUsage.RENDER_ATTACHMENT;

/** What a browser holds pixels in. */
type ExternalImage =
  | Global<"VideoFrame">
  | Global<"ImageBitmap">
  | Global<"ImageData">
  | Global<"HTMLVideoElement">
  | Global<"HTMLImageElement">
  | Global<"HTMLCanvasElement">
  | Global<"OffscreenCanvas">;

/**
 * Sets every pixel of `image` from a video frame, a bitmap, a canvas or the like, of the same size, with no copy
 * through JavaScript. The pixels are taken at the call, so the source may be closed or changed at once. They arrive in
 * sRGB, with alpha not premultiplied. It is ordered like `image.write`.
 */
export function writeExternalImage(image: DeviceImage, source: ExternalImage, options: OnStream = {}): void {
  const { gpu, stream } = placeOf("writeExternalImage()", image, options);
  checkSource(source, image);
  if (gpu.queue.copyExternalImageToTexture === undefined) {
    throw new HalyardError("UNSUPPORTED", "this runtime's WebGPU cannot copy external images; use image.write()");
  }

  // The stream gives its turn within the call, unless it is held, as it is while a kernel compiles.
  let isWithinCall = true;
  let attempt: { refusal: HalyardError | undefined } | undefined;
  stream.external(
    () => {
      const isDirect = isWithinCall && ((image.native as GPUTexture).usage & DIRECT_USAGE) === DIRECT_USAGE;
      if (isDirect) attempt = { refusal: tryCopy(gpu, source, image) };
    },
    { writes: [image] },
  );
  isWithinCall = false;

  if (attempt === undefined) {
    // The source may not last until the image can take it.
    const { width, height, format } = image;
    const snapshot = image.device.createImage({ width, height, format });
    attempt = { refusal: tryCopy(gpu, source, snapshot) };
    if (attempt.refusal === undefined) stream.copyImage(snapshot, image);
    snapshot.dispose();
  }
  if (attempt.refusal !== undefined) throw attempt.refusal;
}

function checkSource(source: ExternalImage, image: DeviceImage): void {
  const sizes: Record<string, unknown> = Object(source);
  const width = sizes.displayWidth ?? sizes.videoWidth ?? sizes.naturalWidth ?? sizes.width;
  const height = sizes.displayHeight ?? sizes.videoHeight ?? sizes.naturalHeight ?? sizes.height;
  const type = typeNameOf(source);
  if (typeof width !== "number" || type === "Object" || type === "DeviceImage") {
    throw wrongType("source", "a VideoFrame, an ImageBitmap, an ImageData, a canvas, a video or an img", source);
  }
  // Such an img reports a size that is scaled by its density, and the browser would copy a part of it.
  const { srcset, parentElement } = source as HTMLImageElement;
  if (srcset || parentElement?.localName === "picture") {
    throw new HalyardError(
      "INVALID_ARGUMENT",
      "an img with a srcset, or in a picture, hides its size in pixels; pass await createImageBitmap(img)",
    );
  }
  if (width === 0 || height === 0) {
    throw new HalyardError("INVALID_ARGUMENT", `the ${type} has no pixels: it is closed, empty or not yet loaded`);
  }
  if (width !== image.width || height !== image.height) {
    throw new HalyardError(
      "INVALID_ARGUMENT",
      `the ${type} is ${width}×${height}, but the image is ${image.width}×${image.height}; ` +
        "a ResizableImage can follow a size that changes",
    );
  }
}

/** Gives the browser's refusal, as of a source from another origin. */
function tryCopy(gpu: GPUDevice, source: ExternalImage, image: DeviceImage): HalyardError | undefined {
  const texture = image.native as GPUTexture;
  try {
    gpu.queue.copyExternalImageToTexture({ source }, { texture }, [image.width, image.height]);
    return undefined;
  } catch (cause) {
    const message = `the browser cannot copy from the ${typeNameOf(source)}: ${(cause as Error).message}`;
    return new HalyardError("INVALID_ARGUMENT", message, { cause });
  }
}
