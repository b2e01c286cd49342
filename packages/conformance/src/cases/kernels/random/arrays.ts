import type { DType, HostArrays } from "@halyard/core";
import type { Random } from "../../../harness/random.ts";
import { type Element, exactHalf, hostArray, isFloat, isHalf } from "../elements.ts";

/** A strided array in host memory. `data` also holds the gaps between its elements. */
export interface RandomArray {
  readonly dtype: DType;
  readonly data: HostArrays[DType];
  readonly shape: readonly number[];
  readonly strides: readonly number[];
}

/** Floats are quarters up to this size. Every dtype holds them, and float32 holds their products. */
export const FLOAT_BOUND = 64;

const EDGES = [0n, 1n, -1n, 2n, 31n, 32n, 63n, 64n, 255n, 2n ** 31n - 1n, -(2n ** 31n), 2n ** 63n - 1n, -(2n ** 63n)];

/** A value that `dtype` holds. Integers are often small or at an edge. */
export function randomElement(random: Random, dtype: DType): Element {
  if (dtype === "bool") return random.integer(0, 1);
  if (isFloat(dtype)) return random.integer(-4 * FLOAT_BOUND, 4 * FLOAT_BOUND) / 4;
  const wide = (BigInt(random.uint32()) << 32n) | BigInt(random.uint32());
  const bits = random.pick([wide, random.pick(EDGES), BigInt(random.integer(-3, 9)), BigInt(random.integer(0, 5))]);
  return hostArray(dtype, [dtype.endsWith("64") ? bits : BigInt.asIntN(32, bits)])[0] as Element;
}

/** Contiguous half of the time; else permuted and padded, and broadcast too if `mayRepeat`. */
export function randomArray(random: Random, dtype: DType, shape: readonly number[], mayRepeat: boolean): RandomArray {
  const contiguous = random.chance(0.5);
  const innermostFirst = [...shape.keys()].reverse();
  const strides = shape.map(() => 0);
  let span = 1;
  for (const axis of contiguous ? innermostFirst : random.shuffled(innermostFirst)) {
    if (!contiguous && mayRepeat && random.chance(0.2)) continue;
    const stride = contiguous ? span : span + random.pick([0, 0, 1, 2, 5]);
    strides[axis] = stride;
    span = stride * Math.max(shape[axis] as number, 1);
  }
  const elements = Array.from({ length: shape.includes(0) ? 0 : span }, () => {
    const element = randomElement(random, dtype);
    return isHalf(dtype) ? exactHalf(dtype, element as number) : element;
  });
  return { dtype, data: hostArray(dtype, elements), shape, strides };
}
