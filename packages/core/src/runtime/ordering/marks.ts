import type { HalyardError } from "../../base/error.ts";
import { type ByteRange, findOverlapping } from "../../base/ranges.ts";

/** A range, with the generation of the lease through which it is used. */
export interface MarkedRange extends ByteRange {
  readonly lease: { readonly generation: number } | undefined;
}

interface Mark extends ByteRange {
  readonly failure: HalyardError;
  readonly generation: number;
}

const endOf = ({ byteOffset, byteLength }: ByteRange): number => byteOffset + byteLength;

/** The ranges of one allocation that failed commands should have written. */
export class FailureMarks {
  /** In order, and apart. */
  readonly #marks: Mark[] = [];

  get isEmpty(): boolean {
    return this.#marks.length === 0;
  }

  /** Memory that was handed out afresh does not bear the marks of its earlier uses. */
  failureIn(range: MarkedRange): HalyardError | undefined {
    const generation = range.lease?.generation ?? 0;
    const [first, end] = findOverlapping(this.#marks, range);
    for (let index = first; index < end; index++) {
      const mark = this.#marks[index] as Mark;
      if (generation === 0 || mark.generation === generation) return mark.failure;
    }
    return undefined;
  }

  /** Marks the range, or with no failure clears it. */
  set(range: MarkedRange, failure: HalyardError | undefined): void {
    const { byteOffset, byteLength } = range;
    if (byteLength === 0) return;
    const end = endOf(range);
    const [first, last] = findOverlapping(this.#marks, range);
    const [head, tail] = first < last ? [this.#marks[first], this.#marks[last - 1]] : [];
    const replacements: Mark[] = [];
    if (head !== undefined && head.byteOffset < byteOffset)
      replacements.push({ ...head, byteLength: byteOffset - head.byteOffset });
    if (failure !== undefined)
      replacements.push({ byteOffset, byteLength, failure, generation: range.lease?.generation ?? 0 });
    if (tail !== undefined && endOf(tail) > end)
      replacements.push({ ...tail, byteOffset: end, byteLength: endOf(tail) - end });
    this.#marks.splice(first, last - first, ...replacements);
  }
}
