// Indices as a scalar base plus a step from lane to lane. That form shows which loads and stores are whole vectors.

import type { ValueType } from "@halyard/core/plugin";
import type { Code } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import { distance, product, splitOffset, sum } from "../ir/scalars.ts";
import { at } from "../lists.ts";
import { fromScalar, type Lanes, laneNumbers, splat, vectorOf } from "./lanes.ts";

/** A 32-bit integer as `base + stride * lane + scattered[lane]`, wrapping. */
export interface Linear {
  readonly base: Node;
  readonly stride: Node;
  readonly scattered?: Node | undefined;
}

export function fromLinear(code: Code, type: ValueType, linear: Linear): Lanes {
  const { base, stride, scattered } = linear;
  if (stride.constant === 0 && !scattered) return fromScalar(code, type, base);
  const terms = scattered ? [scattered] : [];
  if (stride.constant !== 0) terms.push(scaleVector(code, laneNumbers(code), stride));
  if (base.constant !== 0) terms.push(splat(code, base));
  return { type, linear, vectors: [terms.reduce((total, term) => code.op("i32v.add", total, term))] };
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
    scattered: a && b ? code.op("i32v.add", a, b) : (a ?? b),
  };
}

export function scaleLinear(code: Code, { base, stride, scattered }: Linear, factor: Node): Linear {
  return {
    base: product(code, base, factor),
    stride: product(code, stride, factor),
    scattered: scattered && scaleVector(code, scattered, factor),
  };
}

/** Multiplies each 32-bit lane by one scalar. */
function scaleVector(code: Code, vector: Node, factor: Node): Node {
  if (factor.constant === 1) return vector;
  const shift = Math.log2(factor.constant ?? 0);
  return Number.isInteger(shift)
    ? code.op("i32v.shl", vector, shift)
    : code.op("i32v.mul", vector, splat(code, factor));
}

/** `to - from`, where that is the same constant in every lane. */
export function indexDistance(code: Code, from: Linear, to: Linear): number | undefined {
  return from.stride === to.stride && from.scattered === to.scattered ? distance(code, from.base, to.base) : undefined;
}

/** Whether each index is the one before plus `step`. */
export function areSpaced(code: Code, indices: readonly Linear[], step: number): boolean {
  return indices.every((index, position) => indexDistance(code, at(indices, 0), index) === position * step);
}

/** Brings accesses whose indices are a known distance apart together, lowest first. Equal ones keep their order. */
export function inAddressOrder<T extends { readonly index: Linear }>(code: Code, accesses: readonly T[]): T[] {
  const placeOf = ({ index }: T) => splitOffset(code, index.base);
  return accesses.toSorted((a, b) => placeOf(a).root.id - placeOf(b).root.id || placeOf(a).offset - placeOf(b).offset);
}
