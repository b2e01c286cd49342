// Integer division as the kernel IR defines it, from one that may trap.

import type { ValueType } from "@halyard/core/plugin";
import type { Code } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import { isWide, signOf, splat32, splat64 } from "./lanes.ts";

/** The operands of `Machine.divide`. */
export interface Division {
  readonly op: "div" | "rem";
  readonly type: ValueType;
  readonly dividend: Node;
  readonly divisor: Node;
  readonly known: number | undefined;
}

/** `quotientBy` divides the dividend by a vector that has no 0, nor a -1 under the least value. */
export function divideSafely(code: Code, division: Division, quotientBy: (divisor: Node) => Node): Node {
  const { op, type, dividend, divisor, known = 0 } = division;
  const shape = isWide(type) ? "i64v" : "i32v";
  const all = (value: bigint) => (isWide(type) ? splat64(code, value) : splat32(code, Number(value)));
  const equals = (vector: Node, value: bigint) => code.machine.compareIntegers(code, "eq", type, vector, all(value));
  let undefinedLanes = equals(divisor, 0n);
  if (signOf(type) === "s") {
    const overflows = code.op("v.and", equals(dividend, isWide(type) ? 1n << 63n : 1n << 31n), equals(divisor, -1n));
    undefinedLanes = code.op("v.or", undefinedLanes, overflows);
  }
  // Dividing by 1 gives what the IR wants there: the dividend, and no remainder.
  const safe = known > 0 ? divisor : code.op("v.bitselect", all(1n), divisor, undefinedLanes);
  const quotient = quotientBy(safe);
  return op === "div" ? quotient : code.op(`${shape}.sub`, dividend, code.op(`${shape}.mul`, quotient, safe));
}
