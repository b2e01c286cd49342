// Compiled kernels on disk, shared by every device and process of one user.
//
// A key's hash picks one of 4,096 files, which bounds the folder with no bookkeeping. Each file starts with a hash of
// its key and its code together. So another key's file, one that is cut short, or one that two processes wrote at once
// is a miss, and no loader ever sees damaged code.

import { createHash } from "node:crypto";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

const SEAL_BYTES = 32;
const WRITABLE_BY_OTHERS = 0o022;

/** One platform's cache. */
export interface CacheName {
  /** Its folder among Halyard's caches. */
  readonly platform: string;
  /** The environment variable that names another folder, or is "off". */
  readonly variable: string;
}

/** Undefined where the cache is off. The files will be executed, so it is also off if anyone else could plant one. */
async function privateFolder({ platform, variable }: CacheName): Promise<string | undefined> {
  const { [variable]: chosen, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (chosen === "off") return undefined;
  const folder = chosen || join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "halyard", platform);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const { uid, mode } = await stat(folder);
  // Windows has no such owners or modes, and keeps a user's folders private by itself.
  const isPrivate = process.getuid === undefined || (uid === process.getuid() && (mode & WRITABLE_BY_OTHERS) === 0);
  return isPrivate ? folder : undefined;
}

/** The code stored under `key`, or else what `compile` gives, which it stores. A folder that fails costs only time. */
export async function cached(name: CacheName, key: string, compile: () => Promise<Uint8Array>): Promise<Uint8Array> {
  const folder = await privateFolder(name).catch(() => undefined);
  if (folder === undefined) return compile();
  const path = join(folder, `${createHash("sha256").update(key).digest("hex").slice(0, 3)}.bin`);
  const sealOf = (code: Uint8Array) => createHash("sha256").update(key).update(code).digest();

  const file = await readFile(path).catch(() => Buffer.alloc(0));
  const stored = file.subarray(SEAL_BYTES);
  if (sealOf(stored).equals(file.subarray(0, SEAL_BYTES))) return stored;

  const code = await compile();
  await writeFile(path, [sealOf(code), code], { mode: 0o600 }).catch(() => {});
  return code;
}
