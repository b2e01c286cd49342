// Copies and fills at any byte. WebGPU's own commands do what they can, and shaders do the rest.

import { forEachPiece, partOf, type Range, splitAtWords, widen } from "../memory/range.ts";
import type { Commands } from "../queue/commands.ts";
import { COPY_ROWS, FILL } from "./shaders.ts";

/** Far below any device's largest binding, and the most scratch memory that a transfer takes. */
export const PIECE_BYTES = 1 << 24;

/** Rows that start `rowPitch` bytes apart, the first at the start of the range. */
export interface Rows extends Range {
  readonly rowPitch: number;
}

/** `count` of the rows, `rowBytes` long, from row `first` on and `step` rows apart. */
export function someRows(rows: Rows, rowBytes: number, first: number, count: number, step = 1): Rows {
  const rowPitch = rows.rowPitch * step;
  return { ...partOf(rows, first * rows.rowPitch, (count - 1) * rowPitch + rowBytes), rowPitch };
}

/** Copies between two GPUBuffers, each range fitting one binding. Where there are several, rows are a word or longer. */
export function copyRows(encoder: Commands, source: Rows, destination: Rows, rowBytes: number, count: number): void {
  // A point rewrites a whole word, so two rows that share one would race. Even and odd rows then go in separate turns.
  const turns =
    count > 1 && destination.rowPitch < rowBytes + 3 && (destination.byteOffset | destination.rowPitch) & 3 ? 2 : 1;
  for (let turn = 0; turn < turns; turn++) {
    const rows = Math.ceil((count - turn) / turns);
    const sides = [source, destination].map((side) => someRows(side, rowBytes, turn, rows, turns));
    const bindings = sides.map((side) => widen(side, encoder.bindingAlignment));
    const words = sides.flatMap((side) => [side.byteOffset % encoder.bindingAlignment, side.rowPitch]);
    encoder.dispatch(encoder.pipelineOf(COPY_ROWS), [rows, Math.ceil((rowBytes + 3) / 4)], bindings, [
      ...words,
      rowBytes,
    ]);
  }
}

/** Copies between ranges of one length that do not overlap. */
export function copyBytes(encoder: Commands, source: Range, destination: Range): void {
  const sourceOf = (piece: Range, start: number) => partOf(source, start, piece.byteLength);
  const byShader = (piece: Range, start: number) => {
    copyRows(encoder, { ...sourceOf(piece, start), rowPitch: 0 }, { ...piece, rowPitch: 0 }, piece.byteLength, 1);
  };
  if (source.buffer === destination.buffer) {
    // WebGPU refuses to read and write one buffer in one command, so each piece goes through scratch memory. Widening a
    // piece to whole words can add one, which is left free here.
    forEachPiece(destination, PIECE_BYTES - 4, (piece, start) => {
      const words = widen(sourceOf(piece, start));
      const scratch = encoder.takeScratch(words.byteLength);
      encoder.copyWords(words, scratch);
      copyBytes(encoder, partOf(scratch, source.byteOffset % 4, piece.byteLength), piece);
      encoder.giveScratch(scratch);
    });
  } else if (source.byteOffset % 4 === destination.byteOffset % 4) {
    splitAtWords(destination, {
      words: (piece, start) => encoder.copyWords(sourceOf(piece, start), piece),
      edge: byShader,
    });
  } else {
    forEachPiece(destination, PIECE_BYTES, byShader);
  }
}

/** Repeats a pattern of 1, 2, 4 or 8 bytes, whose length divides the destination's offset. */
export function fillBytes(encoder: Commands, destination: Range, pattern: Uint8Array): void {
  const byShader = (piece: Range) => {
    const twoWords = Uint8Array.from({ length: 8 }, (_, byte) => pattern[byte % pattern.length] as number);
    const start = piece.byteOffset % encoder.bindingAlignment;
    const words = [start, start + piece.byteLength, ...new Uint32Array(twoWords.buffer)];
    const grid = [widen(piece).byteLength / 4];
    encoder.dispatch(encoder.pipelineOf(FILL), grid, [widen(piece, encoder.bindingAlignment)], words);
  };
  const clear = (piece: Range) => encoder.clearWords(piece);
  if (pattern.every((byte) => byte === 0)) splitAtWords(destination, { words: clear, edge: byShader });
  else forEachPiece(destination, PIECE_BYTES, byShader);
}
