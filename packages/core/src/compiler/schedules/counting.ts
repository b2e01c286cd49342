// Index arithmetic that schedules share. A range may have up to 2^32 - 1 steps, so its length is a uint32.

import type { Emitter, Input } from "../../ir/emitter.ts";
import type { Node } from "../../ir/nodes.ts";

export function times<T>(count: number, make: (position: number) => T): T[] {
  return Array.from({ length: count }, (_, position) => make(position));
}

/** The uint32 number of steps from `start` up to `end`. */
export function lengthBetween(out: Emitter, start: Node, end: Node): Node {
  return out.bitcast("uint32", out.sub(out.max(start, end), start));
}

/** The int32 number of pieces that it takes to cover a length. */
export function piecesOf(out: Emitter, length: Node, pieceLength: number): Node {
  const unsigned = out.bitcast("uint32", length);
  const isRagged = out.compare("ne", out.binary("rem", unsigned, pieceLength), 0);
  return out.bitcast("int32", out.add(out.div(unsigned, pieceLength), out.cast("uint32", isRagged)));
}

/** Cuts a range into pieces, of which only the last may be shorter, and loops over them. */
export function forEachPiece(
  out: Emitter,
  [start, end]: readonly [Node, Node],
  pieceLength: number,
  visit: (bounds: [start: Node, end: Node], ordinal: Node) => void,
): void {
  out.loop(0, piecesOf(out, lengthBetween(out, start, end), pieceLength), (ordinal) => {
    const first = out.add(start, out.mul(ordinal, pieceLength));
    const length = out.min(out.bitcast("uint32", out.sub(end, first)), pieceLength);
    visit([first, out.add(first, out.bitcast("int32", length))], ordinal);
  });
}

/** The quotient and the remainder of two int32 values that are not negative. Unsigned division is the quicker. */
export function divide(out: Emitter, dividend: Node, divisor: Input): [quotient: Node, remainder: Node] {
  const by = out.int(divisor);
  const quotient = out.bitcast("int32", out.div(out.bitcast("uint32", dividend), out.bitcast("uint32", by)));
  return [quotient, out.sub(dividend, out.mul(quotient, by))];
}

/** The indices of the element at a row-major position. The first size is not needed. */
export function unflatten(out: Emitter, position: Node, sizes: readonly Node[]): Node[] {
  const last = sizes.at(-1);
  if (last === undefined) return [];
  if (sizes.length === 1) return [position];
  const [outer, inner] = divide(out, position, last);
  return [...unflatten(out, outer, sizes.slice(0, -1)), inner];
}

/** The reverse of `unflatten`. */
export function flattenIndices(out: Emitter, indices: readonly Node[], sizes: readonly Node[]): Node {
  return indices.reduce((position, index, axis) => out.add(out.mul(position, sizes[axis] as Node), index));
}
