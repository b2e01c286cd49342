// From indices to addresses. All of it wraps at 2^32, so only the address that is used has to be valid.

import { dtypeInfo } from "@halyard/core";
import type { ArraySlot } from "@halyard/core/plugin";
import { LANE_COUNT, type Linear, laneOf, scaleLinear } from "../lanes/lanes.ts";
import type { Code } from "../wasm/code.ts";
import { at, type Node, times } from "../wasm/graph.ts";
import { distance, product, sum } from "../wasm/scalars.ts";

/** An array of the launch. */
export interface ArrayInMemory {
  readonly slot: ArraySlot;
  readonly address: Node;
  readonly elementBytes: 1 | 2 | 4 | 8;
}

export function arrayAt(slot: ArraySlot, address: Node): ArrayInMemory {
  return { slot, address, elementBytes: dtypeInfo(slot.dtype).bytes as ArrayInMemory["elementBytes"] };
}

/** The address of each lane's element. Accesses that differ only in their base share the lanes' offsets. */
export function addressesOf(code: Code, array: ArrayInMemory, index: Linear): Node[] {
  const { base, stride, scattered } = scaleLinear(code, index, code.i32(array.elementBytes));
  const first = sum(code, array.address, base);
  return times(LANE_COUNT, (lane) => {
    const address = sum(code, first, product(code, stride, lane));
    return scattered ? sum(code, address, laneOf(code, scattered, lane)) : address;
  });
}

/** Whether each index is the one before plus `step`, in every lane. */
export function areSpaced(code: Code, indices: readonly Linear[], step: number): boolean {
  const first = at(indices, 0);
  return indices.every(
    ({ base, stride, scattered }, position) =>
      stride === first.stride && scattered === first.scattered && distance(code, first.base, base) === position * step,
  );
}

/** Transposes four vectors of 32-bit lanes. */
export function transpose(code: Code, rows: readonly Node[]): Node[] {
  return [
    [0, 4, 1, 5],
    [2, 6, 3, 7],
  ].flatMap((picks) => {
    const top = code.shuffle(picks, at(rows, 0), at(rows, 1));
    const bottom = code.shuffle(picks, at(rows, 2), at(rows, 3));
    return [code.shuffle([0, 2], top, bottom), code.shuffle([1, 3], top, bottom)];
  });
}
