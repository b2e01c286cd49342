import { readFile, stat, writeFile } from "node:fs/promises";
import { join, parse, resolve, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import sharp from "sharp";
import type { Frame } from "./frame.ts";

/** What a result's name ends with. */
export const RESULT = ".npy";
/** What a preview's name ends with. */
export const PREVIEW = ".preview.png";

/** Common formats that sharp's own builds lack, by how their files start. Its errors for them name no cause. */
const UNREADABLE = [
  [/^.{4}ftyphe[iv]/s, "HEIC"],
  [/^BM.{4}\0{4}/s, "BMP"],
] as const;

/** Decodes an image to what a viewer shows: upright, in 8-bit sRGB, over white. */
export async function readFrame(path: string): Promise<Frame> {
  if ((await stat(path)).isDirectory()) throw new Error(`is a folder; name its images, as in ${join(path, "*.jpg")}`);
  const bytes = await readFile(path);
  if (bytes.length === 0) throw new Error("the file is empty");
  const [, unreadable] = UNREADABLE.find(([start]) => start.test(bytes.toString("latin1", 0, 18))) ?? [];
  if (unreadable) throw new Error(`is a ${unreadable} image, which sharp cannot decode; convert it to JPEG or PNG`);
  const { data, info } = await sharp(bytes, { autoOrient: true, failOn: "error" })
    .toColourspace("srgb")
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true })
    // In one pipeline sharp would flatten first, and it cannot give white in every colour space.
    .then(({ data: rgba, info: { width, height } }) =>
      sharp(rgba, { raw: { width, height, channels: 4 } })
        .flatten({ background: "white" })
        .raw()
        .toBuffer({ resolveWithObject: true }),
    )
    .catch((error) => Promise.reject(new Error(`cannot be read as an image (${error.message.split("\n")[0]})`)));
  return { width: info.width, height: info.height, pixels: data };
}

/** Saves a frame as a PNG. */
export async function writeFrame(path: string, { width, height, pixels }: Frame): Promise<void> {
  const image = sharp(pixels, { raw: { width, height, channels: 3 } });
  await writeFile(path, await image.png({ compressionLevel: 1 }).toBuffer());
}

/** Gives each input the path that its outputs start with. None overwrites an input, or another input's outputs. */
export function outputNamer(folder: string, inputs: readonly string[]): (input: string) => string {
  // Letter case and Unicode form do not tell files apart on every system.
  const key = (path: string): string => resolve(path).normalize().toLowerCase();
  const taken = new Set(inputs.map(key));
  const counts = new Map<string, number>();
  return (input) => {
    const { name } = parse(input);
    // A file's name has 255 bytes at most, and the endings need room.
    const base = join(folder, sep) + name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(230)).read);
    let count = counts.get(base) ?? 1;
    const stem = (): string => (count === 1 ? base : `${base}-${count}`);
    while ([RESULT, PREVIEW].some((ending) => taken.has(key(stem() + ending)))) count++;
    counts.set(base, count);
    taken.add(key(stem() + PREVIEW));
    return stem();
  };
}

/** An error in one line. A system error is given in words, with its path unless the reader knows it. */
export function explain(error: unknown, knownPath?: string): string {
  const { errno = 0, path = knownPath, message } = error as NodeJS.ErrnoException;
  const [, words] = getSystemErrorMap().get(errno) ?? [];
  if (!words) return message.trim().replaceAll(/\s*\n\s*/g, " ");
  return path === knownPath ? words : `${path}: ${words}`;
}
