import { roundUp } from "./rounding.ts";

const BINS_PER_DOUBLING = 8;
/** A bin's holes may all be a little too small, so at first only this many are tried before the next bin's. */
const QUICK_TRIES = 8;

/** The addresses from `start` up to `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A span that is free. */
interface Hole extends Span {
  readonly bin: Hole[];
  /** Its index in `bin`. */
  position: number;
}

/**
 * Hands out ranges of addresses, by segregated fit: it splits one of the smallest holes that are large enough, and
 * merges a freed range with its free neighbours. It touches no memory, so the addresses may mean anything.
 */
export class RangeAllocator {
  readonly #granuleBytes: number;
  /** Holes by size, so that the time to find one does not grow with their number. */
  readonly #bins: Hole[][] = [];
  /** Each hole, under the granule at which it starts and the one at which it ends. No two holes touch. */
  readonly #edges = new Map<number, Hole>();

  /** It starts with nothing: `free` gives it addresses. Every span's ends are multiples of `granuleBytes`. */
  constructor(granuleBytes: number) {
    this.#granuleBytes = granuleBytes;
  }

  /** At least one granule, on a multiple of `alignment`, a power of two. Undefined only where no hole can hold it. */
  allocate(byteLength: number, alignment: number): Span | undefined {
    const length = roundUp(Math.max(byteLength, 1), this.#granuleBytes);
    const hole = this.#find(length, alignment, QUICK_TRIES) ?? this.#find(length, alignment, Infinity);
    if (hole === undefined) return undefined;
    const start = roundUp(hole.start, alignment);
    this.#remove(hole);
    this.#add(hole.start, start);
    this.#add(start + length, hole.end);
    return { start, end: start + length };
  }

  /** Takes a span that `allocate` gave, or new addresses. */
  free({ start, end }: Span): void {
    const before = this.#holeAt(start);
    const after = this.#holeAt(end);
    if (before) this.#remove(before);
    if (after) this.#remove(after);
    this.#add(before?.start ?? start, after?.end ?? end);
  }

  /** Gives up a span if it is exactly one hole, and says whether it was. */
  withdraw({ start, end }: Span): boolean {
    const hole = this.#holeAt(start);
    if (hole?.end !== end) return false;
    this.#remove(hole);
    return true;
  }

  /** The length of the longest range that is free. */
  get largestHoleBytes(): number {
    const holes = this.#bins.findLast((bin) => bin?.length > 0) ?? [];
    return holes.reduce((most, { start, end }) => Math.max(most, end - start), 0);
  }

  #holeAt(edge: number): Hole | undefined {
    return this.#edges.get(edge / this.#granuleBytes);
  }

  #binIndexOf(byteLength: number): number {
    return Math.floor(Math.log2(byteLength / this.#granuleBytes) * BINS_PER_DOUBLING);
  }

  #find(length: number, alignment: number, tries: number): Hole | undefined {
    for (let index = this.#binIndexOf(length); index < this.#bins.length; index++) {
      const bin = this.#bins[index];
      if (bin === undefined) continue;
      for (let back = 1; back <= Math.min(tries, bin.length); back++) {
        const hole = bin[bin.length - back] as Hole;
        if (roundUp(hole.start, alignment) + length <= hole.end) return hole;
      }
    }
    return undefined;
  }

  #add(start: number, end: number): void {
    if (start === end) return;
    const index = this.#binIndexOf(end - start);
    const bin = this.#bins[index] ?? [];
    this.#bins[index] = bin;
    const hole = { start, end, bin, position: bin.length };
    bin.push(hole);
    this.#edges.set(start / this.#granuleBytes, hole).set(end / this.#granuleBytes, hole);
  }

  #remove(hole: Hole): void {
    const last = hole.bin.pop() as Hole;
    if (last !== hole) {
      last.position = hole.position;
      hole.bin[hole.position] = last;
    }
    this.#edges.delete(hole.start / this.#granuleBytes);
    this.#edges.delete(hole.end / this.#granuleBytes);
  }
}
