import { forEachPiece, type Range, splitAtWords } from "../memory/range.ts";
import type { Encoder } from "../queue/encoder.ts";
import { copyBytes } from "./bytes.ts";

/** A write up to this size travels with the batch's uniforms. */
export const MAX_STAGED_BYTES = 1 << 15;

/** Small enough to stay in the processor's cache between the two copies. */
const UNSHARED_BYTES = 1 << 20;
let unshared: Uint8Array<ArrayBuffer> | undefined;

/** Copies host data, which may be shared memory, to any range. */
export function writeBytes(encoder: Encoder, destination: Range, data: Uint8Array): void {
  const dataOf = (piece: Range, start: number) => data.subarray(start, start + piece.byteLength);
  const staged = (piece: Range, start: number) => {
    copyBytes(encoder, encoder.stage(dataOf(piece, start), piece.byteOffset % 4), piece);
  };
  if (data.length <= MAX_STAGED_BYTES) staged(destination, 0);
  else
    splitAtWords(destination, {
      words: (piece, start) => writeWords(encoder, piece, dataOf(piece, start)),
      edge: staged,
    });
}

function writeWords(encoder: Encoder, destination: Range, data: Uint8Array): void {
  // `writeBuffer` overtakes commands that are encoded but not submitted.
  encoder.submit();
  const { queue } = encoder.device;
  if (data.buffer instanceof ArrayBuffer) {
    queue.writeBuffer(destination.buffer, destination.byteOffset, data.buffer, data.byteOffset, data.length);
    return;
  }
  // Dawn's `writeBuffer` crashes on a SharedArrayBuffer, so each piece is first copied to memory that is not shared.
  forEachPiece(destination, UNSHARED_BYTES, ({ buffer, byteOffset, byteLength }, start) => {
    unshared ??= new Uint8Array(UNSHARED_BYTES + 8);
    // V8 copies shared memory byte by byte unless both sides are aligned alike.
    const shift = data.byteOffset % 8;
    unshared.set(data.subarray(start, start + byteLength), shift);
    queue.writeBuffer(buffer, byteOffset, unshared.buffer, shift, byteLength);
  });
}
