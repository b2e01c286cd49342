// Reads the values of a GGUF header, which does not say how long it is.

import { malformed } from "../errors.ts";
import { checkLimit, limitOf } from "../limits.ts";
import { checkInside, type Reader, readPart } from "../source/reader.ts";

const FIRST_READ_BYTES = 2 ** 22;
const [BOOL, STRING, ARRAY] = [7, 8, 9];

/** By the numbers of the value types. */
const NUMBERS = {
  0: ["getUint8", 1],
  1: ["getInt8", 1],
  2: ["getUint16", 2],
  3: ["getInt16", 2],
  4: ["getUint32", 4],
  5: ["getInt32", 4],
  6: ["getFloat32", 4],
  [BOOL]: ["getUint8", 1],
  10: ["getBigUint64", 8],
  11: ["getBigInt64", 8],
  12: ["getFloat64", 8],
} as const;

/** A token may be U+FEFF itself. */
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** The header goes on past the bytes that have been read, at least up to `end`. */
class Shortfall {
  readonly end: number;

  constructor(end: number) {
    this.end = end;
  }
}

export class Cursor {
  byteOffset = 0;
  readonly #reader: Reader;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #values = 0;

  private constructor(reader: Reader, bytes: Uint8Array) {
    this.#reader = reader;
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer);
  }

  /** Runs `parse` on the file's start, and again on four times as much for as long as that is too little. */
  static async parse<T>(reader: Reader, parse: (cursor: Cursor) => T): Promise<T> {
    for (let byteLength = FIRST_READ_BYTES; ; ) {
      const bytes = await readPart(reader, 0, Math.min(byteLength, reader.byteLength), "its header");
      try {
        return parse(new Cursor(reader, bytes));
      } catch (thrown) {
        if (!(thrown instanceof Shortfall)) throw thrown;
        byteLength = Math.max(Math.min(4 * byteLength, limitOf("bytes of GGUF header")), thrown.end);
      }
    }
  }

  uint32(): number {
    return this.#view.getUint32(this.#skip(4), true);
  }

  uint64(): bigint {
    return this.#view.getBigUint64(this.#skip(8), true);
  }

  /** How many things follow, each of at least one byte. */
  count(): number {
    const count = this.uint64();
    checkInside(this.#reader, BigInt(this.byteOffset) + count, "its header");
    return Number(count);
  }

  text(): string {
    const start = this.#skip(this.count());
    return utf8.decode(this.#bytes.subarray(start, this.byteOffset));
  }

  /** A value of the type that comes first. */
  typedValue(): unknown {
    return this.#valuesOf(this.uint32(), 1, 0)[0];
  }

  #valuesOf(type: number, count: number, depth: number): unknown[] {
    const { name } = this.#reader;
    this.#values += count;
    checkLimit(name, this.#values, "GGUF values");
    checkLimit(name, depth, "levels of nesting");
    const times = (read: () => unknown) => Array.from({ length: count }, read);
    if (type === STRING) return times(() => this.text());
    if (type === ARRAY) return times(() => this.#valuesOf(this.uint32(), this.count(), depth + 1));
    const number = NUMBERS[type as keyof typeof NUMBERS];
    if (number === undefined) throw malformed(name, `its metadata has a value of the unknown type ${type}`);
    const [method, byteLength] = number;
    const numbers = times(() => this.#view[method](this.#skip(byteLength), true));
    return type === BOOL ? numbers.map(Boolean) : numbers;
  }

  /** Gives where it was. */
  #skip(byteLength: number): number {
    const start = this.byteOffset;
    this.byteOffset += byteLength;
    if (this.byteOffset <= this.#bytes.length) return start;
    checkInside(this.#reader, BigInt(this.byteOffset), "its header");
    checkLimit(this.#reader.name, this.byteOffset, "bytes of GGUF header");
    throw new Shortfall(this.byteOffset);
  }
}
