// How a value of the IR is held for four neighbouring grid points.

import type { ValueType } from "@halyard/core/plugin";
import { at } from "../lists.ts";
import type { Code } from "../wasm/code.ts";
import type { Node } from "../wasm/graph.ts";
import { product, sum } from "../wasm/scalars.ts";

export const LANE_COUNT = 4;

/** A 32-bit integer as `base + stride * lane + scattered[lane]`, wrapping. */
export interface Linear {
  readonly base: Node;
  readonly stride: Node;
  readonly scattered?: Node | undefined;
}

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
  bool: "i32x4",
  int32: "i32x4",
  uint32: "i32x4",
  float32: "f32x4",
  int64: "i64x2",
  uint64: "i64x2",
  float64: "f64x2",
} as const;

export const isWide = (type: ValueType) => type.endsWith("64");
export const isFloat = (type: ValueType) => type === "float32" || type === "float64";
export const isInteger32 = (type: ValueType) => type === "int32" || type === "uint32";
/** The suffix of Wasm's instructions for an integer type. */
export const signOf = (type: ValueType) => (type.startsWith("u") ? "u" : "s");

/** The vector of a 32-bit value or a bool. */
export const vectorOf = (lanes: Lanes) => at(lanes.vectors, 0);

/** Whether a bool is known to be true. */
export const isTrue = (lanes: Lanes) => lanes.scalar?.constant === 1;

export function splat32(code: Code, value: number): Node {
  return code.v128(new Int32Array(4).fill(value));
}

export function splat64(code: Code, value: bigint): Node {
  return code.v128(new BigInt64Array(2).fill(value));
}

export function splat(code: Code, scalar: Node): Node {
  return scalar.constant === undefined ? code.op("i32x4.splat", scalar) : splat32(code, scalar.constant);
}

export function laneOf(code: Code, vector: Node, lane: number): Node {
  return code.opWith("i32x4.extract_lane", [lane], vector);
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
  if (type === "float64") return fromSplat(code, type, code.v128(new Float64Array(2).fill(Number(value))));
  if (isWide(type)) return fromSplat(code, type, splat64(code, BigInt(value)));
  const bits = type === "float32" ? new Int32Array(Float32Array.of(Number(value)).buffer)[0] : value;
  return fromScalar(code, type, code.i32(Number(bits)));
}

export function fromLinear(code: Code, type: ValueType, linear: Linear): Lanes {
  const { base, stride, scattered } = linear;
  if (stride.constant === 0 && !scattered) return fromScalar(code, type, base);
  const terms = scattered ? [scattered] : [];
  if (stride.constant !== 0) terms.push(scaleVector(code, code.v128(Int32Array.of(0, 1, 2, 3)), stride));
  if (base.constant !== 0) terms.push(splat(code, base));
  return { type, linear, vectors: [terms.reduce((total, term) => code.op("i32x4.add", total, term))] };
}

export function linearOf(code: Code, lanes: Lanes): Linear {
  const zero = code.i32(0);
  return (
    lanes.linear ?? { base: lanes.scalar ?? zero, stride: zero, scattered: lanes.scalar ? undefined : vectorOf(lanes) }
  );
}

/** The constant step from lane to lane, where there is one. */
export function constantStride({ stride, scattered }: Linear): number | undefined {
  return scattered ? undefined : stride.constant;
}

export function addLinear(code: Code, left: Linear, right: Linear): Linear {
  const [a, b] = [left.scattered, right.scattered];
  return {
    base: sum(code, left.base, right.base),
    stride: sum(code, left.stride, right.stride),
    scattered: a && b ? code.op("i32x4.add", a, b) : (a ?? b),
  };
}

export function scaleLinear(code: Code, { base, stride, scattered }: Linear, factor: Node): Linear {
  return {
    base: product(code, base, factor),
    stride: product(code, stride, factor),
    scattered: scattered && scaleVector(code, scattered, factor),
  };
}

/** Multiplies four 32-bit integers by one. */
function scaleVector(code: Code, vector: Node, factor: Node): Node {
  if (factor.constant === 1) return vector;
  const shift = Math.log2(factor.constant ?? 0);
  return Number.isInteger(shift)
    ? code.op("i32x4.shl", vector, shift)
    : code.op("i32x4.mul", vector, splat(code, factor));
}

/** Takes `yes` in the lanes of the mask `condition`, and `no` in the others. */
export function blend(code: Code, condition: Node, yes: readonly Node[], no: readonly Node[]): Node[] {
  const masks = yes.length === 1 ? [condition] : widen(code, condition, "s");
  return masks.map((mask, half) => {
    const [chosen, other] = [at(yes, half), at(no, half)];
    // Counting under a mask needs no blend: the other lanes add 0.
    return chosen.opcode === "i32x4.add" && chosen.operands[0] === other
      ? code.op("i32x4.add", other, code.op("v128.and", at(chosen.operands, 1), mask))
      : code.op("v128.bitselect", chosen, other, mask);
  });
}

/** Four 32-bit integers as four 64-bit ones. */
export function widen(code: Code, vector: Node, sign: "s" | "u"): Node[] {
  return [code.op(`i64x2.extend_low_i32x4_${sign}`, vector), code.op(`i64x2.extend_high_i32x4_${sign}`, vector)];
}

/** The low halves of four 64-bit lanes. */
export function narrow(code: Code, halves: readonly Node[]): Node {
  return code.shuffle([0, 2, 4, 6], at(halves, 0), at(halves, 1));
}

/** The lanes in both masks. No mask means every lane. */
export function intersect<Right extends Node | undefined>(
  code: Code,
  left: Node | undefined,
  right: Right,
): Node | Right {
  if (!left || !right) return left ?? right;
  // A mask that was cut from the other is the intersection already.
  const isWithin = right === left || (right.opcode === "v128.andnot" && right.operands[0] === left);
  return isWithin ? right : code.op("v128.and", left, right);
}

export function union(code: Code, masks: readonly Node[]): Node {
  return [...new Set(masks)].reduce((all, mask) => code.op("v128.or", all, mask));
}
