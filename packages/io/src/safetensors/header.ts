// The header of a safetensors file: its length in 8 bytes, then a JSON object with an entry for each tensor.

import { malformed, quoted } from "../errors.ts";
import { claimedBytes, MAX_MULTIPLIED_SIZES } from "../layout.ts";
import { checkLimit } from "../limits.ts";
import type { Entry } from "../listing.ts";
import { wrongKind } from "../source/diagnosis.ts";
import { checkInside, type Reader, readPart } from "../source/reader.ts";
import { DTYPES_BY_FILE_NAME } from "./dtypes.ts";
import { isObject, parseObject } from "./json.ts";

export const METADATA_KEY = "__metadata__";
export const LENGTH_BYTES = 8;

/** JSON allows white space before the object, and there may be more of it than the opening bytes hold. */
const HEADER_START = /^[ \t\r\n]*\{|^[ \t\r\n]+$/;

export interface Header {
  /** In the order of their data. */
  readonly entries: ReadonlyMap<string, Entry>;
  readonly metadata: ReadonlyMap<string, string>;
}

export async function readHeader(reader: Reader, opening: Uint8Array): Promise<Header> {
  const where = reader.name;
  if (!HEADER_START.test(new TextDecoder().decode(opening.subarray(LENGTH_BYTES)))) {
    const otherwise = opening.length > LENGTH_BYTES ? "no JSON header follows its first 8 bytes" : "it is truncated";
    throw wrongKind(reader, opening, "a safetensors file", otherwise);
  }
  const claimed = new DataView(opening.buffer, opening.byteOffset).getBigUint64(0, true);
  checkInside(reader, BigInt(LENGTH_BYTES) + claimed, "its header");
  const headerBytes = Number(claimed);
  checkLimit(where, headerBytes, "bytes of JSON header");
  const header = parseObject(where, await readPart(reader, LENGTH_BYTES, headerBytes, "its header"), "its header");

  let end = LENGTH_BYTES + headerBytes;
  const entries = Object.entries(header)
    .filter(([name]) => name !== METADATA_KEY)
    .map(([name, value]) => [name, parseEntry(`${where}, tensor ${quoted(name)}`, value, end)] as const)
    .sort(([, a], [, b]) => a.byteOffset - b.byteOffset || a.byteLength - b.byteLength);
  for (const [name, { byteOffset, byteLength }] of entries) {
    const fault = byteOffset < end ? "overlaps the one before" : "leaves a gap before it";
    if (byteOffset !== end) throw malformed(where, `the tensor ${quoted(name)} ${fault}`);
    end += byteLength;
    checkInside(reader, BigInt(end), `the tensor ${quoted(name)}`);
  }
  if (end < reader.byteLength) throw malformed(where, `${reader.byteLength - end} more bytes follow its last tensor`);
  return { entries: new Map(entries), metadata: parseMetadata(where, header[METADATA_KEY] ?? {}) };
}

function isSizes(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0);
}

function parseEntry(where: string, value: unknown, dataOffset: number): Entry {
  const { dtype: fileDType, shape, data_offsets: offsets } = isObject(value) ? value : ({} as Record<string, unknown>);
  if (typeof fileDType !== "string") throw malformed(where, "it has no dtype");
  if (!isSizes(shape)) throw malformed(where, `its shape, ${quoted(shape)}, is no list of possible sizes`);
  const [start = 1, end = 0] = isSizes(offsets) && offsets.length === 2 ? offsets : [];
  if (start > end) throw malformed(where, `its data_offsets, ${quoted(offsets)}, are no possible start and end`);
  const dtype = DTYPES_BY_FILE_NAME.get(fileDType);
  const byteLength = end - start;
  const sizeIsKnown = dtype !== undefined && shape.length <= MAX_MULTIPLIED_SIZES;
  const needed = sizeIsKnown ? claimedBytes(dtype, shape) : BigInt(byteLength);
  if (needed !== BigInt(byteLength)) {
    throw malformed(
      where,
      `${fileDType} of shape ${quoted(shape)} takes ${needed} bytes, but its data has ${byteLength}`,
    );
  }
  return { dtype, fileDType, shape, byteLength, byteOffset: dataOffset + start };
}

function parseMetadata(where: string, value: unknown): Map<string, string> {
  if (!isObject(value) || Object.values(value).some((text) => typeof text !== "string")) {
    throw malformed(where, `its ${METADATA_KEY} is no object of strings`);
  }
  return new Map(Object.entries(value) as [string, string][]);
}
