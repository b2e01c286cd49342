// Rearrangements of lanes across several vectors.

import { at, type Node, times } from "@halyard/vectoriser";
import type { Code } from "../c/types.ts";

/** Gives each lane the value at `positionOf(lane)` in the vectors laid end to end. */
export function pickLanes(code: Code, vectors: readonly Node[], positionOf: (lane: number) => number): Node {
  const { lanes } = code;
  const positions = times(lanes, positionOf);
  const first = at(vectors, 0);
  let picked = code.shuffle(
    positions.map((position) => (position < 2 * lanes ? position : 0)),
    first,
    vectors[1] ?? first,
  );
  for (let source = 2; source < vectors.length; source++) {
    const picks = positions.map((position, lane) =>
      Math.floor(position / lanes) === source ? lanes + (position % lanes) : lane,
    );
    picked = code.shuffle(picks, picked, at(vectors, source));
  }
  return picked;
}

/**
 * Transposes as many vectors as there are lanes. Each round exchanges one bit of the row's number with one of the lane's.
 * The first two move lanes only within their 128 bits, and the others move those whole: x86 does either in one step.
 */
export function transpose(code: Code, vectors: readonly Node[]): Node[] {
  const { lanes } = code;
  let rows = [...vectors];
  const round = (distance: number, pick: (lane: number, isSecond: number) => number) => {
    rows = rows.map((_, row) =>
      code.shuffle(
        times(lanes, (lane) => pick(lane, row & distance ? 1 : 0)),
        at(rows, row & ~distance),
        at(rows, row | distance),
      ),
    );
  };
  const interleave = (lane: number, isSecond: number) =>
    (lane & 1) * lanes + (lane & ~3) + 2 * isSecond + ((lane >> 1) & 1);
  round(2, interleave);
  round(1, interleave);
  for (let distance = 4; distance < lanes; distance *= 2) {
    round(distance, (lane, isSecond) => (lane & distance ? lanes : 0) + (lane & ~distance) + isSecond * distance);
  }
  return rows;
}
