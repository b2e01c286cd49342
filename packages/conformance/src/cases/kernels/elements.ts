// Elements of every dtype, between JavaScript values and host arrays.

import type { DType, HostArrays } from "@halyard/core";
import type { ValueType } from "@halyard/core/kernel";

export type Element = number | bigint;

const HOST_ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function isFloat(dtype: DType): boolean {
  return dtype.includes("float");
}

export function isHalf(dtype: DType): boolean {
  return dtype.endsWith("float16");
}

/** The type that a kernel loads an element as. */
export function loadedType(dtype: DType): ValueType {
  if (isHalf(dtype)) return "float32";
  return /8|16/.test(dtype) ? "int32" : (dtype as ValueType);
}

/** Integers wrap, and halves are given as bits. */
export function hostArray<D extends DType>(dtype: D, elements: readonly Element[]): HostArrays[D] {
  const array = new HOST_ARRAYS[dtype](elements.length);
  const convert = dtype.endsWith("int64") ? BigInt : Number;
  for (const [index, element] of elements.entries()) array[index] = convert(element);
  return array as HostArrays[D];
}

/** The number that the bits of a float16 or bfloat16 stand for. */
export function decodeHalf(dtype: DType, bits: number): number {
  const [fractionBits, bias] = dtype === "float16" ? [10, 15] : [7, 127];
  const exponent = (bits & 0x7fff) >> fractionBits;
  const fraction = (bits % 2 ** fractionBits) / 2 ** fractionBits;
  const sign = bits & 0x8000 ? -1 : 1;
  if (exponent > 2 * bias) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - bias);
}

/** The bits of zero, or of a normal number that the half holds exactly. */
export function exactHalf(dtype: DType, value: number): number {
  const bits = new Uint32Array(Float32Array.of(value).buffer)[0] as number;
  if (dtype === "bfloat16" || value === 0) return bits >>> 16;
  return ((bits >>> 16) & 0x8000) | (((bits & 0x7fffffff) >>> 13) - (112 << 10));
}
