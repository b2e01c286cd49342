import { roundDown, roundUp } from "@halyard/bytes";

/** Bytes of a GPUBuffer, at any offset. */
export interface Range {
  readonly buffer: GPUBuffer;
  readonly byteOffset: number;
  readonly byteLength: number;
}

/** The least power of two that is not below `value`, which is at least 1. */
export const powerOfTwoFrom = (value: number): number => 2 ** Math.ceil(Math.log2(value));

/** A part of `range`, from `start` bytes into it. */
export function partOf(range: Range, start: number, byteLength: number): Range {
  return { buffer: range.buffer, byteOffset: range.byteOffset + start, byteLength };
}

/** The least range around `range` that starts on a multiple of `alignment` and ends on a word. */
export function widen({ buffer, byteOffset, byteLength }: Range, alignment = 4): Range {
  const start = roundDown(byteOffset, alignment);
  return { buffer, byteOffset: start, byteLength: roundUp(byteOffset + byteLength, 4) - start };
}

/** Whether the two have a byte in common. */
export function overlap(a: Range, b: Range): boolean {
  return (
    a.buffer === b.buffer && a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength
  );
}

/** Called with a piece, and with how far into the whole it starts. */
type Visitor = (piece: Range, start: number) => void;

/** Visits `range` in pieces of at most `maxBytes`. */
export function forEachPiece(range: Range, maxBytes: number, visit: Visitor): void {
  for (let start = 0; start < range.byteLength; start += maxBytes) {
    visit(partOf(range, start, Math.min(maxBytes, range.byteLength - start)), start);
  }
}

/** Visits the whole words of `range`, which WebGPU's own transfers take, and the up to 3 bytes at either edge. */
export function splitAtWords(range: Range, visit: { words: Visitor; edge: Visitor }): void {
  const head = Math.min(roundUp(range.byteOffset, 4) - range.byteOffset, range.byteLength);
  const tail = head + roundDown(range.byteLength - head, 4);
  if (tail > head) visit.words(partOf(range, head, tail - head), head);
  if (head > 0) visit.edge(partOf(range, 0, head), 0);
  if (tail < range.byteLength) visit.edge(partOf(range, tail, range.byteLength - tail), tail);
}
