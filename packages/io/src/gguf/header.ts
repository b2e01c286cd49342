// The header of a GGUF file: its magic and version, two counts, the metadata, and then each tensor's name, sizes, type and
// offset. The data follows, on a multiple of the alignment.

import { HalyardError } from "@halyard/core";
import { malformed, quoted } from "../errors.ts";
import { claimedBytes } from "../layout.ts";
import { checkLimit } from "../limits.ts";
import type { Entry } from "../listing.ts";
import { readOpening, wrongKind } from "../source/diagnosis.ts";
import { checkInside, type Reader } from "../source/reader.ts";
import { Cursor } from "./cursor.ts";
import { TENSOR_TYPES } from "./types.ts";

const MAGIC = "GGUF";
const DEFAULT_ALIGNMENT = 32;

export interface GgufEntry extends Entry {
  /** `shape` is that of its bytes where it is quantised. */
  readonly valueShape: readonly number[];
}

export interface Header {
  /** In the order of their data. */
  readonly entries: ReadonlyMap<string, GgufEntry>;
  readonly metadata: ReadonlyMap<string, unknown>;
}

/** A tensor as the header gives it, but with its sizes in row-major order. */
interface Claim {
  readonly sizes: readonly bigint[];
  readonly type: number;
  readonly offset: bigint;
}

function checkVersion(where: string, version: number): void {
  if (version === 2 || version === 3) return;
  const problem = version % 2 ** 24 === 0 && version > 0 ? "big-endian" : `of version ${version}`;
  throw new HalyardError(
    "UNSUPPORTED",
    `${where}: it is GGUF ${problem}; Halyard reads little-endian versions 2 and 3`,
  );
}

function readNamed<T>(where: string, cursor: Cursor, count: number, what: string, read: () => T): Map<string, T> {
  const all = new Map<string, T>();
  while (all.size < count) {
    const name = cursor.text();
    if (all.has(name)) throw malformed(where, `it has the ${what} ${quoted(name)} twice`);
    all.set(name, read());
  }
  return all;
}

function parse(where: string, cursor: Cursor) {
  cursor.uint32();
  checkVersion(where, cursor.uint32());
  const [tensors, keys] = [cursor.count(), cursor.count()];
  checkLimit(where, tensors, "tensors");
  checkLimit(where, keys, "GGUF keys");
  const metadata = readNamed(where, cursor, keys, "key", () => cursor.typedValue());
  const claims = readNamed(where, cursor, tensors, "tensor", (): Claim => {
    const rank = cursor.uint32();
    checkLimit(where, rank, "dimensions");
    const sizes = Array.from({ length: rank }, () => cursor.uint64()).reverse();
    return { sizes, type: cursor.uint32(), offset: cursor.uint64() };
  });
  return { metadata, claims, end: cursor.byteOffset };
}

function entryOf(reader: Reader, name: string, { sizes, type: number, offset }: Claim, dataOffset: number): GgufEntry {
  const where = `${reader.name}, tensor ${quoted(name)}`;
  const valueShape = sizes.map(Number);
  if (!valueShape.every(Number.isSafeInteger)) throw malformed(where, `its shape, ${quoted(sizes)}, is impossible`);
  const type = TENSOR_TYPES[number];
  const byteOffset = dataOffset + Number(offset);
  if (type === undefined) {
    return { dtype: undefined, fileDType: `type ${number}`, shape: valueShape, valueShape, byteOffset, byteLength: 0 };
  }
  const last = valueShape.at(-1) ?? 1;
  if ("blockValues" in type && last % type.blockValues !== 0) {
    throw malformed(where, `its rows of ${last} are no whole blocks of ${type.blockValues}, as ${type.name} has`);
  }
  const [dtype, shape] =
    "dtype" in type
      ? [type.dtype, valueShape]
      : ["uint8" as const, [...valueShape.slice(0, -1), last / type.blockValues, type.blockBytes]];
  const byteLength = claimedBytes(dtype, shape);
  checkInside(reader, BigInt(dataOffset) + offset + byteLength, `the tensor ${quoted(name)}`);
  return { dtype, fileDType: type.name, shape, valueShape, byteOffset, byteLength: Number(byteLength) };
}

export async function readHeader(reader: Reader): Promise<Header> {
  const where = reader.name;
  const opening = await readOpening(reader);
  const start = new TextDecoder().decode(opening.subarray(0, MAGIC.length));
  if (start !== MAGIC) {
    throw wrongKind(
      reader,
      opening,
      "a GGUF file",
      MAGIC.startsWith(start) ? "it is truncated" : `it does not start with ${MAGIC}`,
    );
  }
  const { metadata, claims, end: headerEnd } = await Cursor.parse(reader, (cursor) => parse(where, cursor));
  const alignment = metadata.get("general.alignment") ?? DEFAULT_ALIGNMENT;
  if (typeof alignment !== "number" || alignment < 1 || !Number.isInteger(Math.log2(alignment))) {
    throw malformed(where, `its general.alignment, ${quoted(alignment)}, is no power of two`);
  }
  const padded = (byteOffset: number) => Math.ceil(byteOffset / alignment) * alignment;
  const entries = [...claims]
    .map(([name, claim]) => [name, entryOf(reader, name, claim, padded(headerEnd))] as const)
    .sort(([, a], [, b]) => a.byteOffset - b.byteOffset || a.byteLength - b.byteLength);
  let end = headerEnd;
  for (const [name, { byteOffset, byteLength }] of entries) {
    if (byteOffset < end) throw malformed(where, `the tensor ${quoted(name)} overlaps the one before`);
    if (byteOffset % alignment !== 0)
      throw malformed(where, `the tensor ${quoted(name)} is not aligned to ${alignment}`);
    end = byteOffset + byteLength;
  }
  // The length of a tensor of an unknown type is unknown too.
  const isEndKnown = entries.every(([, { dtype }]) => dtype !== undefined);
  if (isEndKnown && padded(end) < reader.byteLength) {
    throw malformed(where, `${reader.byteLength - padded(end)} more bytes follow its last tensor`);
  }
  return { entries: new Map(entries), metadata };
}
