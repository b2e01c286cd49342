import type { DType } from "../base/dtype.ts";
import { rangeOf } from "../base/elements.ts";
import type { ValueType } from "./program.ts";

/** Narrow elements widen on load and narrow on store. */
export type Loaded<D extends DType> = D extends "int8" | "int16" | "uint8" | "uint16"
  ? "int32"
  : D extends "float16" | "bfloat16"
    ? "float32"
    : D;

/** A value in the form of `Launch.scalars`. */
export type Scalar = number | bigint;

export const INTEGER_TYPES: readonly ValueType[] = ["int32", "uint32", "int64", "uint64"];
export const FLOAT_TYPES: readonly ValueType[] = ["float32", "float64"];
export const NUMBER_TYPES: readonly ValueType[] = [...INTEGER_TYPES, ...FLOAT_TYPES];
export const VALUE_TYPES: readonly ValueType[] = ["bool", ...NUMBER_TYPES];

/** Whether the type is float32 or float64. */
export function isFloat(type: ValueType): boolean {
  return type === "float32" || type === "float64";
}

/** Whether the type's scalars are bigints. */
export function isBig(type: ValueType): boolean {
  return type === "int64" || type === "uint64";
}

export function loadedType(dtype: DType): ValueType {
  if (VALUE_TYPES.includes(dtype as ValueType)) return dtype as ValueType;
  return dtype === "float16" || dtype === "bfloat16" ? "float32" : "int32";
}

export function isSigned(type: ValueType): boolean {
  return type === "int32" || type === "int64";
}

export function bitsOf(type: ValueType): 32 | 64 {
  return type.endsWith("64") ? 64 : 32;
}

/** The unsigned integer type of the same width. */
export function unsignedOf(type: ValueType): ValueType {
  return `uint${bitsOf(type)}`;
}

/** The signed integer type of the same width. */
export function signedOf(type: ValueType): ValueType {
  return `int${bitsOf(type)}`;
}

/** The lowest and the highest value of a number type. */
export function extremesOf(type: ValueType): [lowest: Scalar, highest: Scalar] {
  if (isFloat(type)) return [-Infinity, Infinity];
  const [lowest, highest] = rangeOf(type);
  return isBig(type) ? [lowest, highest] : [Number(lowest), Number(highest)];
}
