/** Every span starts on a cache line, so that threads that write two allocations never share one. */
const GRANULE_BYTES = 64;
const BINS_PER_DOUBLING = 8;
/** How many holes of a bin are tried while larger bins may still have a sure fit. */
const QUICK_TRIES = 8;

/** A range of addresses that is in use. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

interface Hole extends Span {
  readonly bin: Hole[];
  /** Its index in `bin`. */
  position: number;
}

function binOf(byteLength: number): number {
  return Math.floor(Math.log2(byteLength / GRANULE_BYTES) * BINS_PER_DOUBLING);
}

/** Rounds up to a multiple. Addresses pass 2^31, so bit operations will not do. */
export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Hands out ranges of addresses. It splits one of the smallest holes that fit, and merges freed neighbours. */
export class Heap {
  /** Holes by size, so that the time to find one does not grow with their number. */
  readonly #bins: Hole[][] = [];
  /** Each hole, under the granule at which it starts and the one at which it ends. No two holes touch. */
  readonly #edges = new Map<number, Hole>();

  /** Both ends are multiples of 64. */
  constructor(whole: Span) {
    this.#add(whole.start, whole.end);
  }

  /** Undefined only where no hole can hold it. */
  allocate(byteLength: number, alignment: number): Span | undefined {
    const length = roundUp(byteLength, GRANULE_BYTES);
    const hole = this.#find(length, alignment, QUICK_TRIES) ?? this.#find(length, alignment, Infinity);
    if (hole === undefined) return undefined;
    const start = roundUp(hole.start, alignment);
    this.#remove(hole);
    this.#add(hole.start, start);
    this.#add(start + length, hole.end);
    return { start, end: start + length };
  }

  free({ start, end }: Span): void {
    const before = this.#edges.get(start / GRANULE_BYTES);
    const after = this.#edges.get(end / GRANULE_BYTES);
    if (before) this.#remove(before);
    if (after) this.#remove(after);
    this.#add(before?.start ?? start, after?.end ?? end);
  }

  /** The longest range that is free. */
  get largestHoleBytes(): number {
    const holes = this.#bins.findLast((bin) => bin?.length > 0) ?? [];
    return holes.reduce((most, { start, end }) => Math.max(most, end - start), 0);
  }

  #find(length: number, alignment: number, tries: number): Hole | undefined {
    for (let index = binOf(length); index < this.#bins.length; index++) {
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
    const index = binOf(end - start);
    const bin = this.#bins[index] ?? [];
    this.#bins[index] = bin;
    const hole = { start, end, bin, position: bin.length };
    bin.push(hole);
    this.#edges.set(start / GRANULE_BYTES, hole).set(end / GRANULE_BYTES, hole);
  }

  #remove(hole: Hole): void {
    const last = hole.bin.pop() as Hole;
    if (last !== hole) {
      last.position = hole.position;
      hole.bin[hole.position] = last;
    }
    this.#edges.delete(hole.start / GRANULE_BYTES);
    this.#edges.delete(hole.end / GRANULE_BYTES);
  }
}
