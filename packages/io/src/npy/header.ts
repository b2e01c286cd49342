// The header of a .npy file: a magic string, a version, a length, and a Python dict padded with spaces.

import { malformed, quoted } from "../errors.ts";
import { claimedBytes, type Layout, MAX_MULTIPLIED_SIZES } from "../layout.ts";
import { checkLimit } from "../limits.ts";
import type { Entry } from "../listing.ts";
import { wrongKind } from "../source/diagnosis.ts";
import { checkInside, type Reader, readPart } from "../source/reader.ts";
import { descrOf, parseDescr } from "./dtypes.ts";
import { parseLiteral } from "./literal.ts";

const MAGIC = [0x93, ...new TextEncoder().encode("NUMPY")];
const DATA_ALIGNMENT = 64;

/** It reads from front to back, as a compressed member of an archive requires. */
export async function readHeader(reader: Reader): Promise<Entry> {
  const where = reader.name;
  const start = await readPart(reader, 0, Math.min(reader.byteLength, MAGIC.length), "its start");
  if (start.length === 0 || start.some((byte, index) => byte !== MAGIC[index])) {
    const rest = await readPart(reader, start.length, Math.min(reader.byteLength - start.length, 64), "its start");
    throw wrongKind(reader, Uint8Array.of(...start, ...rest), "a .npy file", "it does not start with \\x93NUMPY");
  }
  const [major = 0, minor] = await readPart(reader, 6, 2, "its version");
  if (major < 1 || major > 3 || minor !== 0)
    throw malformed(where, `its version is ${major}.${minor}, not 1.0, 2.0 or 3.0`);
  const lengthBytes = await readPart(reader, 8, major === 1 ? 2 : 4, "its header's length");
  const headerBytes = lengthBytes.reduceRight((length, byte) => length * 256 + byte, 0);
  const byteOffset = 8 + lengthBytes.length + headerBytes;
  checkInside(reader, BigInt(byteOffset), "its header");
  checkLimit(where, headerBytes, "bytes of .npy header");
  const text = await readPart(reader, byteOffset - headerBytes, headerBytes, "its header");
  const header = parseLiteral(where, new TextDecoder(major === 3 ? "utf-8" : "latin1").decode(text));

  if (!(header instanceof Map) || header.size !== 3) {
    throw malformed(where, "its header is no dict of descr, fortran_order and shape");
  }
  const descr = parseDescr(where, header.get("descr"));
  const columnMajor = header.get("fortran_order");
  const shape = header.get("shape");
  if (typeof columnMajor !== "boolean") throw malformed(where, "its header's fortran_order is neither True nor False");
  if (!Array.isArray(shape) || !shape.every((size) => typeof size === "bigint" && size >= 0n)) {
    throw malformed(where, `its header's shape, ${quoted(shape)}, is no tuple of sizes`);
  }
  const data = `${descr.dtype ?? descr.fileDType} of shape (${shape.join(", ")})`;
  // The size of another dtype's data is unknown: for Python objects, it is that of a pickle.
  if (descr.dtype !== undefined && shape.length <= MAX_MULTIPLIED_SIZES) {
    checkEndsAt(reader, BigInt(byteOffset) + claimedBytes(descr.dtype, shape as bigint[]), data);
  }
  const sizes = shape.map(Number);
  if (!sizes.every(Number.isSafeInteger)) throw malformed(where, `it claims ${data}, which nothing can have`);
  return { ...descr, shape: sizes, byteOffset, byteLength: reader.byteLength - byteOffset, columnMajor };
}

function checkEndsAt(reader: Reader, end: bigint, data: string): void {
  checkInside(reader, end, data);
  const surplus = BigInt(reader.byteLength) - end;
  if (surplus === 0n) return;
  throw malformed(
    reader.name,
    `${surplus} more bytes follow its ${data}, as when several arrays are saved to one file`,
  );
}

/** In version 1.0, which eight dimensions never outgrow. */
export function encodeHeader({ dtype, shape }: Layout): Uint8Array {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const dict = `{'descr': '${descrOf(dtype)}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const length = Math.ceil((10 + dict.length + 1) / DATA_ALIGNMENT) * DATA_ALIGNMENT - 10;
  const text = new TextEncoder().encode(`${dict.padEnd(length - 1)}\n`);
  return Uint8Array.of(...MAGIC, 1, 0, length % 256, length >> 8, ...text);
}
