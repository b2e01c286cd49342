import { malformed } from "../errors.ts";

/** Bytes that can be read in parts. */
export interface Reader {
  /** For messages. */
  readonly name: string;
  readonly byteLength: number;
  /** Fills `into`, which may be shared memory, from a range inside. Several reads may be pending. */
  read(byteOffset: number, into: Uint8Array): Promise<void>;
  close?(): Promise<void>;
}

/** Reads `what`, whose range the file itself has claimed. */
export async function readPart(
  reader: Reader,
  byteOffset: number,
  byteLength: number,
  what: string,
): Promise<Uint8Array<ArrayBuffer>> {
  checkInside(reader, BigInt(byteOffset + byteLength), what);
  const bytes = new Uint8Array(byteLength);
  await reader.read(byteOffset, bytes);
  return bytes;
}

export function checkInside({ name, byteLength }: Reader, end: bigint, what: string): void {
  if (end > byteLength)
    throw malformed(name, `it is truncated: ${what} ends at byte ${end}, but it has ${byteLength} bytes`);
}
