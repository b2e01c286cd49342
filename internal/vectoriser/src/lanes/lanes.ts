// How a value of the kernel is held for one vector's worth of neighbouring invocations.

import type { ValueType } from "@halyard/core/plugin";
import type { Code } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import { product } from "../ir/scalars.ts";
import { at, times } from "../lists.ts";
import type { Linear } from "./linear.ts";

/** Every form that is known is built; only those that come to be used are encoded. */
export interface Lanes {
  readonly type: ValueType;
  /** One vector, or two for a 64-bit type. A bool is a mask: all ones or all zeros in each lane. */
  readonly vectors: readonly Node[];
  /** Where the lanes are known to be equal, their low 32 bits; 0 or 1 for a bool. */
  readonly scalar?: Node | undefined;
  readonly linear?: Linear | undefined;
}

export const SHAPES = {
  bool: "i32v",
  int32: "i32v",
  uint32: "i32v",
  float32: "f32v",
  int64: "i64v",
  uint64: "i64v",
  float64: "f64v",
} as const;

export const isWide = (type: ValueType) => type.endsWith("64");
export const isInteger32 = (type: ValueType) => type === "int32" || type === "uint32";
/** The suffix of the instructions for an integer type. */
export const signOf = (type: ValueType) => (type.startsWith("u") ? "u" : "s");

/** The vector of a 32-bit value or a bool. */
export const vectorOf = (lanes: Lanes) => at(lanes.vectors, 0);

/** Whether a bool is known to be true. */
export const isTrue = (lanes: Lanes) => lanes.scalar?.constant === 1;

export function splat32(code: Code, value: number): Node {
  return code.constant(Int32Array.of(value));
}

export function splat64(code: Code, value: bigint): Node {
  return code.constant(BigInt64Array.of(value));
}

/** 0, 1, 2 and so on. */
export function laneNumbers(code: Code): Node {
  return code.constant(Int32Array.from(times(code.lanes, (lane) => lane)));
}

export function splat(code: Code, scalar: Node): Node {
  return scalar.constant === undefined ? code.op("i32v.splat", scalar) : splat32(code, scalar.constant);
}

export function laneOf(code: Code, vector: Node, lane: number): Node {
  return code.opWith("i32v.extract_lane", [lane], vector);
}

/** Lanes that all hold one 32-bit integer or bool. */
export function fromScalar(code: Code, type: ValueType, scalar: Node): Lanes {
  return { type, scalar, vectors: [splat(code, type === "bool" ? product(code, scalar, -1) : scalar)] };
}

/** `uniform` says that the lanes are known to be equal. */
export function fromVectors(code: Code, type: ValueType, vectors: readonly Node[], uniform: boolean): Lanes {
  if (!uniform) return { type, vectors };
  const first = laneOf(code, at(vectors, 0), 0);
  return { type, vectors, scalar: type === "bool" ? code.op("i32.and", first, 1) : first };
}

/** Lanes that all hold what `vector` holds throughout. */
export function fromSplat(code: Code, type: ValueType, vector: Node): Lanes {
  return fromVectors(code, type, isWide(type) ? [vector, vector] : [vector], true);
}

export function fromConstant(code: Code, type: ValueType, value: number | bigint): Lanes {
  if (type === "float64") return fromSplat(code, type, code.constant(Float64Array.of(Number(value))));
  if (isWide(type)) return fromSplat(code, type, splat64(code, BigInt(value)));
  const bits = type === "float32" ? new Int32Array(Float32Array.of(Number(value)).buffer)[0] : value;
  return fromScalar(code, type, code.i32(Number(bits)));
}

/** Takes `yes` in the lanes of the mask `condition`, and `no` in the others. */
export function blend(code: Code, condition: Node, yes: readonly Node[], no: readonly Node[]): Node[] {
  const masks = yes.length === 1 ? [condition] : widen(code, condition, "s");
  return masks.map((mask, half) => {
    const [chosen, other] = [at(yes, half), at(no, half)];
    // Keeping the greater or the lesser of two floats is one instruction, which need not wait for the comparison.
    if (mask.operands[0] === chosen && mask.operands[1] === other) {
      if (mask.opcode === "f32v.gt") return code.op("f32v.pmax", other, chosen);
      if (mask.opcode === "f32v.lt") return code.op("f32v.pmin", other, chosen);
    }
    // Counting under a mask needs no blend: the other lanes add 0.
    return chosen.opcode === "i32v.add" && chosen.operands[0] === other
      ? code.op("i32v.add", other, code.op("v.and", at(chosen.operands, 1), mask))
      : code.op("v.bitselect", chosen, other, mask);
  });
}

/** 32-bit integers as 64-bit ones. */
export function widen(code: Code, vector: Node, sign: "s" | "u"): Node[] {
  return [code.op(`i64v.extend_low_${sign}`, vector), code.op(`i64v.extend_high_${sign}`, vector)];
}

/** The low halves of 64-bit values. */
export function narrow(code: Code, halves: readonly Node[]): Node {
  return code.shuffle(
    times(code.lanes, (lane) => 2 * lane),
    at(halves, 0),
    at(halves, 1),
  );
}

/** The lanes in both masks. No mask means every lane. */
export function intersect<Right extends Node | undefined>(
  code: Code,
  left: Node | undefined,
  right: Right,
): Node | Right {
  if (!left || !right) return left ?? right;
  // A mask that was cut from the other is the intersection already.
  const isWithin = right === left || (right.opcode === "v.andnot" && right.operands[0] === left);
  return isWithin ? right : code.op("v.and", left, right);
}

export function union(code: Code, masks: readonly Node[]): Node {
  return [...new Set(masks)].reduce((all, mask) => code.op("v.or", all, mask));
}
