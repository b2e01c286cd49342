// The file system, where there is one.

import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { access, chmod, constants, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { wrapped } from "../errors.ts";
import type { Reader } from "../source/reader.ts";

export async function openFile(path: string): Promise<Reader> {
  // Checked before opening, which on a pipe would wait for a writer.
  const status = await stat(path);
  checkIsFile(status);
  const file = await open(path);
  return {
    name: path,
    byteLength: status.size,
    async read(byteOffset, into) {
      for (let done = 0; done < into.length; ) {
        const { bytesRead } = await file.read(into, done, into.length - done, byteOffset + done);
        if (bytesRead === 0) throw new Error("it became shorter while it was read");
        done += bytesRead;
      }
    },
    close: () => file.close(),
  };
}

export function siblingOf(path: string, name: string): string {
  return join(dirname(path), name);
}

/** Puts the new file in place only once all of it is on disk. A link is followed, and permissions are kept. */
export async function replaceFile(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const old = await stat(target).catch(() => undefined);
  const temporary = siblingOf(target, `.halyard-${randomUUID()}.tmp`);
  try {
    if (old !== undefined) checkIsFile(old);
    await access(dirname(target), constants.W_OK);
  } catch (error) {
    throw wrapped(error, "INVALID_ARGUMENT", `cannot save ${path}`);
  }
  try {
    await writeFile(temporary, chunks, { flag: "wx", flush: true, mode: old?.mode });
    // The umask has taken its bits from the mode.
    if (old !== undefined) await chmod(temporary, old.mode);
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

function checkIsFile(status: Stats): void {
  if (!status.isFile()) throw new Error(status.isDirectory() ? "it is a folder" : "it is not a regular file");
}
