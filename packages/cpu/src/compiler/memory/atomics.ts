// Atomics, which WebAssembly has only for single values.

import {
  type ArrayInMemory,
  type Atomic,
  at,
  constantStride,
  laneOf,
  type Node,
  splat32,
  times,
} from "@halyard/vectoriser";
import { type Code, LANE_COUNT } from "../wasm/opcodes.ts";
import { writeMemory } from "./access.ts";
import { addressesOf } from "./addresses.ts";
import { forEachLane } from "./stores.ts";

/** Gives each lane the value before its own turn. Lanes outside the mask get any value. */
export function atomic(code: Code, array: ArrayInMemory, { index, vectors, mask, expected }: Atomic): Node {
  const addresses = addressesOf(code, array, index);
  const operands = at(vectors, 0);
  const result = code.variable(operands);
  const add = (lane: number, addend: Node) => writeMemory(code, "i32.atomic.rmw.add", [at(addresses, lane), addend]);
  const takeTurn = (lane: number) => {
    const operand = laneOf(code, operands, lane);
    if (expected === undefined) return add(lane, operand);
    return writeMemory(code, "i32.atomic.rmw.cmpxchg", [at(addresses, lane), laneOf(code, expected, lane), operand]);
  };
  if (expected !== undefined || constantStride(index) !== 0) {
    forEachLane(code, mask, (lane) => {
      code.set(result, code.opWith("i32x4.replace_lane", [lane], code.get(result), takeTurn(lane)));
    });
    return code.get(result);
  }
  // The lanes share an element, so they take one turn at it, with their running totals.
  const own = mask ? code.op("v128.and", operands, mask) : operands;
  const totals = [1, 2].reduce((partial, shift) => {
    const moved = code.shuffle(
      times(LANE_COUNT, (lane) => 4 + lane - shift),
      splat32(code, 0),
      partial,
    );
    return code.op("i32x4.add", partial, moved);
  }, own);
  const addAll = () => {
    const before = code.op("i32x4.splat", add(0, laneOf(code, totals, 3)));
    code.set(result, code.op("i32x4.add", before, code.op("i32x4.sub", totals, own)));
  };
  if (mask) code.when(code.op("v128.any_true", mask), addAll);
  else addAll();
  return code.get(result);
}
