/** A small seeded generator, which gives the same numbers on every runtime. */
export class Random {
  #state: number;

  /** `name` separates the sequences of those who share a seed. */
  constructor(seed: number, name = "") {
    this.#state = seed | 0;
    for (let index = 0; index < name.length; index++) this.#state = this.uint32() ^ name.charCodeAt(index);
  }

  /** A Weyl sequence, scrambled by a multiply-and-shift hash. */
  uint32(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  }

  /** In [0, 1). */
  fraction(): number {
    return this.uint32() / 2 ** 32;
  }

  /** From `low` to `high`, both included. */
  integer(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.integer(0, choices.length - 1)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.integer(0, left.length - 1), 1));
  }

  bytes(byteLength: number): Uint8Array {
    const words = new Uint32Array(Math.ceil(byteLength / 4));
    for (let index = 0; index < words.length; index++) words[index] = this.uint32();
    return new Uint8Array(words.buffer, 0, byteLength);
  }
}
