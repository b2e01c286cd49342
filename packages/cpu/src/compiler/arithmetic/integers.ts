// The integer operations that are more than one instruction.

import type { ComparisonOp, ValueType } from "@halyard/core/plugin";
import { divideSafely, isWide, type Node, signOf, splat32, splat64, times } from "@halyard/vectoriser";
import type { Code } from "../wasm/opcodes.ts";
import { assemble, fromFloat64, toFloat64 } from "./casts.ts";

const shapeOf = (type: ValueType) => (isWide(type) ? "i64x2" : "i32x4");

function laneByLane(code: Code, type: ValueType, left: Node, right: Node, combine: (a: Node, b: Node) => Node): Node {
  const shape = shapeOf(type);
  const pick = (vector: Node, lane: number) => code.opWith(`${shape}.extract_lane`, [lane], vector);
  return assemble(
    code,
    shape,
    times(isWide(type) ? 2 : 4, (lane) => combine(pick(left, lane), pick(right, lane))),
  );
}

export function compareIntegers(code: Code, op: ComparisonOp, type: ValueType, left: Node, right: Node): Node {
  if (op === "eq" || op === "ne") return code.op(`${shapeOf(type)}.${op}`, left, right);
  if (!isWide(type)) return code.op(`i32x4.${op}_${signOf(type)}`, left, right);
  const ordered = (vector: Node) => (type === "int64" ? vector : code.op("v128.xor", vector, splat64(code, 1n << 63n)));
  return code.op(`i64x2.${op}_s`, ordered(left), ordered(right));
}

export function integerExtreme(code: Code, op: "min" | "max", type: ValueType, left: Node, right: Node): Node {
  if (!isWide(type)) return code.op(`i32x4.${op}_${signOf(type)}`, left, right);
  return code.op("v128.bitselect", left, right, compareIntegers(code, op === "min" ? "lt" : "gt", type, left, right));
}

/** `count` is a vector, or one i32 for all lanes. */
export function shift(code: Code, op: "shl" | "shr", type: ValueType, value: Node, count: Node): Node {
  const name = op === "shl" ? op : (`shr_${signOf(type)}` as const);
  if (count.type === "i32") return code.op(`${shapeOf(type)}.${name}`, value, count);
  return laneByLane(code, type, value, count, (a, b) => code.op(`${isWide(type) ? "i64" : "i32"}.${name}`, a, b));
}

/** The IR's `div` and `rem`. `known` is the divisor's value, where that is a 32-bit constant. */
export function divide(
  code: Code,
  op: "div" | "rem",
  type: ValueType,
  dividend: Node,
  divisor: Node,
  known?: number,
): Node {
  return divideSafely(code, { op, type, dividend, divisor, known }, (safe) =>
    quotient(code, type, dividend, safe, known),
  );
}

function quotient(code: Code, type: ValueType, dividend: Node, divisor: Node, known: number | undefined): Node {
  if (known !== undefined && known > 1) {
    if (type === "int32") return signedQuotientByConstant(code, dividend, known);
    if ((known & (known - 1)) === 0) return code.op("i32x4.shr_u", dividend, 31 - Math.clz32(known));
  }
  if (isWide(type))
    return laneByLane(code, type, dividend, divisor, (a, b) => code.op(`i64.div_${signOf(type)}`, a, b));
  // A float64 quotient of 32-bit integers never rounds across a whole number.
  const divisors = toFloat64(code, type, divisor);
  const halves = toFloat64(code, type, dividend).map((half, index) =>
    code.op("f64x2.div", half, divisors[index] as Node),
  );
  return fromFloat64(code, type, halves);
}

/**
 * Multiplies the magnitude, at most 2^31, by a reciprocal that is rounded up to 32 bits: too little to reach the next
 * quotient.
 */
function signedQuotientByConstant(code: Code, dividend: Node, divisor: number): Node {
  const bits = 32 - Math.clz32(divisor - 1);
  const reciprocal = splat32(code, Number(((1n << BigInt(31 + bits)) - 1n) / BigInt(divisor) + 1n));
  const magnitude = code.op("i32x4.abs", dividend);
  const low = code.op("i64x2.extmul_low_i32x4_u", magnitude, reciprocal);
  const high = code.op("i64x2.extmul_high_i32x4_u", magnitude, reciprocal);
  const result = code.op("i32x4.shr_u", code.shuffle([1, 3, 5, 7], low, high), bits - 1);
  const sign = code.op("i32x4.shr_s", dividend, 31);
  return code.op("i32x4.sub", code.op("v128.xor", result, sign), sign);
}
