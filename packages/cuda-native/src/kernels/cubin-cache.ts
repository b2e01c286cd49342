// Compiled kernels on disk, shared by every device and process of one user.
//
// A key's hash picks one of 4,096 files, which bounds the folder with no bookkeeping. Each file starts with a hash of
// its key and its cubin together. So another key's file, or one that is cut short, is a miss: the driver takes a cubin
// without a length, and would read past the end of a damaged one.

import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

const SEAL_BYTES = 32;

function cacheFolder(): string {
  const { HALYARD_CUDA_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return HALYARD_CUDA_CACHE || join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "halyard", "cuda");
}

/** The image stored under `key`, or else what `compile` gives, which it stores. */
export async function cached(key: string, compile: () => Promise<Uint8Array>): Promise<Uint8Array> {
  if (process.env.HALYARD_CUDA_CACHE === "off") return compile();
  const folder = cacheFolder();
  const path = join(folder, `${createHash("sha256").update(key).digest("hex").slice(0, 3)}.cubin`);
  const sealOf = (image: Uint8Array) => createHash("sha256").update(key).update(image).digest();

  const file = await readFile(path).catch(() => Buffer.alloc(0));
  const stored = file.subarray(SEAL_BYTES);
  if (sealOf(stored).equals(file.subarray(0, SEAL_BYTES))) return stored;

  const image = await compile();
  await mkdir(folder, { recursive: true, mode: 0o700 })
    .then(() => writeFile(path, [sealOf(image), image]))
    // A folder that is read-only or full costs only another compilation.
    .catch(() => {});
  return image;
}
