import type { HalyardError } from "../../base/error.ts";
import type { MarkedRange } from "./work.ts";

interface Mark {
  readonly start: number;
  readonly end: number;
  readonly failure: HalyardError;
  readonly era: number;
}

/** The ranges of one allocation that failed commands should have written. */
export class FailureMarks {
  /** In order, and apart. */
  readonly #marks: Mark[] = [];

  get isEmpty(): boolean {
    return this.#marks.length === 0;
  }

  /** Memory that was handed out afresh does not bear the marks of its earlier uses. */
  failureIn(range: MarkedRange): HalyardError | undefined {
    const era = range.lease?.era ?? 0;
    const [first, end] = this.#touching(range);
    for (let index = first; index < end; index++) {
      const mark = this.#marks[index] as Mark;
      if (era === 0 || mark.era === era) return mark.failure;
    }
    return undefined;
  }

  /** Marks the range, or with no failure clears it. */
  set(range: MarkedRange, failure: HalyardError | undefined): void {
    if (range.byteLength === 0) return;
    const start = range.byteOffset;
    const end = start + range.byteLength;
    const [first, last] = this.#touching(range);
    const [head, tail] = first < last ? [this.#marks[first], this.#marks[last - 1]] : [];
    const replacements: Mark[] = [];
    if (head !== undefined && head.start < start) replacements.push({ ...head, end: start });
    if (failure !== undefined) replacements.push({ start, end, failure, era: range.lease?.era ?? 0 });
    if (tail !== undefined && tail.end > end) replacements.push({ ...tail, start: end });
    this.#marks.splice(first, last - first, ...replacements);
  }

  /** The positions, from and up to, of the marks that share a byte with the range. */
  #touching({ byteOffset, byteLength }: MarkedRange): [first: number, end: number] {
    const first = this.#count(({ end }) => end <= byteOffset);
    return [first, byteLength === 0 ? first : this.#count(({ start }) => start < byteOffset + byteLength)];
  }

  /** How many marks pass a test that all before some point pass. */
  #count(passes: (mark: Mark) => boolean): number {
    let low = 0;
    for (let high = this.#marks.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (passes(this.#marks[middle] as Mark)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
