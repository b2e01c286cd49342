import { openFile } from "#files";
import { invalid, wrapped } from "../errors.ts";
import { isInstance } from "../realms.ts";
import type { Reader } from "./reader.ts";

/** A path (in Node), a Blob or File, or bytes. */
export type Source = string | Blob | Uint8Array;

/** After copying this much, a load from memory lets the event loop turn. */
const BYTES_IN_A_TURN = 4 * 2 ** 20;

/** Opens the source for as long as `use` runs. */
export async function withReader<T>(source: Source, use: (reader: Reader) => Promise<T>): Promise<T> {
  const reader = await open(source);
  const read: Reader["read"] = (byteOffset, into) =>
    reader.read(byteOffset, into).catch((error) => {
      throw wrapped(error, "EXECUTION_FAILED", `cannot read ${reader.name}`);
    });
  try {
    return await use({ ...reader, read });
  } finally {
    await reader.close?.();
  }
}

async function open(source: Source): Promise<Reader> {
  if (isInstance(source, Blob)) return blobReader(source);
  if (isInstance(source, Uint8Array)) return bytesReader(source);
  if (typeof source !== "string") throw invalid("the source", "a path, a Blob or a Uint8Array", source);
  try {
    return await openFile(source);
  } catch (error) {
    throw wrapped(error, "INVALID_ARGUMENT", `cannot open ${source}`);
  }
}

function blobReader(blob: Blob): Reader {
  return {
    name: (blob as Partial<File>).name ?? "the blob",
    byteLength: blob.size,
    async read(byteOffset, into) {
      into.set(new Uint8Array(await blob.slice(byteOffset, byteOffset + into.length).arrayBuffer()));
    },
  };
}

function bytesReader(bytes: Uint8Array): Reader {
  let copiedBytes = 0;
  return {
    name: "the data",
    byteLength: bytes.length,
    async read(byteOffset, into) {
      copiedBytes += into.length;
      if (copiedBytes >= BYTES_IN_A_TURN) {
        copiedBytes = 0;
        await new Promise((resolve) => setTimeout(resolve));
      }
      into.set(bytes.subarray(byteOffset, byteOffset + into.length));
    },
  };
}
