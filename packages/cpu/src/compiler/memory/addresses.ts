// From indices to addresses. All of it wraps at 2^32, so only the address that is used has to be valid.

import {
  type ArrayInMemory,
  type Linear,
  laneOf,
  type Node,
  product,
  scaleLinear,
  splitByLoop,
  sum,
  times,
} from "@halyard/vectoriser";
import { type Code, LANE_COUNT } from "../wasm/opcodes.ts";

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
