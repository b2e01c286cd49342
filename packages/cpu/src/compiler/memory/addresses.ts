// From indices to addresses. All of it wraps at 2^32, so only the address that is used has to be valid.

import { dtypeInfo } from "@halyard/core";
import type { ArraySlot } from "@halyard/core/plugin";
import { LANE_COUNT, type Linear, laneOf, scaleLinear } from "../lanes/lanes.ts";
import { at, times } from "../lists.ts";
import type { Code } from "../wasm/code.ts";
import type { Node } from "../wasm/graph.ts";
import { distance, product, splitByLoop, sum } from "../wasm/scalars.ts";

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
  const { stride, scattered } = scaleLinear(code, { ...index, base: code.i32(0) }, code.i32(array.elementBytes));
  // What a loop leaves unchanged joins the array's address first, and so is added outside that loop.
  const first = splitByLoop(code, index.base).reduce(
    (address, part) => sum(code, address, product(code, part, array.elementBytes)),
    array.address,
  );
  return times(LANE_COUNT, (lane) => {
    const address = sum(code, first, product(code, stride, lane));
    return scattered ? sum(code, address, laneOf(code, scattered, lane)) : address;
  });
}

/** `to - from`, where that is the same constant in every lane. */
export function indexDistance(code: Code, from: Linear, to: Linear): number | undefined {
  return from.stride === to.stride && from.scattered === to.scattered ? distance(code, from.base, to.base) : undefined;
}

/** Whether each index is the one before plus `step`. */
export function areSpaced(code: Code, indices: readonly Linear[], step: number): boolean {
  return indices.every((index, position) => indexDistance(code, at(indices, 0), index) === position * step);
}
