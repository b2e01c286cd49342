import type { HalyardError } from "../errors/error.ts";
import { type ByteRange, rangesOverlap } from "./work.ts";

interface Mark extends ByteRange {
  readonly failure: HalyardError;
}

/** The ranges of one allocation that a failed command should have written. They never overlap, and are never none. */
export type FailureMarks = readonly Mark[];

export function failureIn(marks: FailureMarks | undefined, range: ByteRange): HalyardError | undefined {
  return marks?.find((mark) => rangesOverlap(mark, range))?.failure;
}

export function withoutMark(marks: FailureMarks | undefined, range: ByteRange): FailureMarks | undefined {
  const end = range.byteOffset + range.byteLength;
  const left = marks?.flatMap((mark) => {
    if (!rangesOverlap(mark, range)) return [mark];
    const before = { ...mark, byteLength: range.byteOffset - mark.byteOffset };
    const after = { ...mark, byteOffset: end, byteLength: mark.byteOffset + mark.byteLength - end };
    return [before, after].filter(({ byteLength }) => byteLength > 0);
  });
  return left?.length ? left : undefined;
}

export function withMark(marks: FailureMarks | undefined, range: ByteRange, failure: HalyardError): FailureMarks {
  return [
    ...(withoutMark(marks, range) ?? []),
    { byteOffset: range.byteOffset, byteLength: range.byteLength, failure },
  ];
}
