import type { DeviceBuffer } from "@halyard/core";
import type { Random } from "../harness/random.ts";

/** Stands for a byte that a failed command should have written. */
export const LOST = -1;

/** A range of a buffer, and the same range of its model. */
export interface Range {
  readonly owner: ModelledBuffer;
  readonly view: DeviceBuffer;
  readonly bytes: Int16Array;
  readonly name: string;
}

/** A buffer, and what it would hold if every command had run at the moment when it was issued. */
export class ModelledBuffer {
  readonly buffer: DeviceBuffer;
  /** A failure may have reached it. Then core may reject the read of any range, also of one with no LOST byte. */
  suspect = false;
  readonly #name: string;
  readonly #bytes: Int16Array;

  constructor(buffer: DeviceBuffer, name: string) {
    this.buffer = buffer;
    this.#name = name;
    this.#bytes = new Int16Array(buffer.byteLength);
  }

  range(byteOffset = 0, byteLength = this.#bytes.length): Range {
    const end = byteOffset + byteLength;
    return {
      owner: this,
      view: byteLength === this.#bytes.length ? this.buffer : this.buffer.subBuffer(byteOffset, byteLength),
      bytes: this.#bytes.subarray(byteOffset, end),
      name: `${this.#name}[${byteOffset}, ${end})`,
    };
  }

  /** Anywhere that it fits, on a multiple of `alignment`. */
  place(random: Random, byteLength: number, alignment = 1): Range {
    const last = Math.floor((this.#bytes.length - byteLength) / alignment);
    return this.range(alignment * random.integer(0, last), byteLength);
  }
}

/** Sets the model of `range`. `sources` are the ranges that the new bytes were made from. */
export function assign({ owner, view, bytes }: Range, values: ArrayLike<number>, ...sources: Range[]): void {
  const keepsOldBytes = view !== owner.buffer;
  owner.suspect = sources.some((source) => source.owner.suspect) || (owner.suspect && keepsOldBytes);
  bytes.set(values);
}

const wordsOf = (bytes: Int16Array): Uint32Array => new Uint32Array(Uint8Array.from(bytes).buffer);

/** The bytes of `words`. A word is lost as a whole where `isLost` says that of one of its bytes. */
function bytesOf(words: Uint32Array, isLost: (index: number) => boolean): Int16Array {
  const bytes = new Int16Array(new Uint8Array(words.buffer));
  for (let index = 0; index < bytes.length; index++) {
    if (isLost(index)) bytes.fill(LOST, index & ~3, (index | 3) + 1);
  }
  return bytes;
}

/** The model of the `multiplyAdd` kernel. */
export function multiplyAddModel(a: number, x: Int16Array, y: Int16Array): Int16Array {
  const xWords = wordsOf(x);
  const words = wordsOf(y).map((word, index) => Math.imul(word, a) + (xWords[index] as number));
  return bytesOf(words, (index) => x[index] === LOST || y[index] === LOST);
}

/** The model of the `addTotal` kernel. */
export function addTotalModel(x: Int16Array, y: Int16Array): Int16Array {
  const total = wordsOf(x).reduce((sum, word) => (sum + word) >>> 0, 0);
  const isTotalLost = x.includes(LOST);
  const words = wordsOf(y).map((word) => word + total);
  return bytesOf(words, (index) => isTotalLost || y[index] === LOST);
}
