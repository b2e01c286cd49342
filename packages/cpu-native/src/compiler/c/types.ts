// The types of the generated C. A vector's name ends in "v". One that ends in "h" or "q" is a half or a quarter as long.

import type { ValueType } from "@halyard/core/plugin";
import type { Code as AnyCode } from "@halyard/vectoriser";

/** The machine's own instructions are those of c/operators.ts, and the library's functions by their names. */
export type Code = AnyCode<string>;

/** No header is needed for these, and the first one would take longer to read than most kernels do to compile. */
export const SCALAR_TYPES = {
  i8: "__INT8_TYPE__",
  u8: "__UINT8_TYPE__",
  i16: "__INT16_TYPE__",
  u16: "__UINT16_TYPE__",
  i32: "__INT32_TYPE__",
  u32: "__UINT32_TYPE__",
  i64: "__INT64_TYPE__",
  u64: "__UINT64_TYPE__",
  f32: "float",
  f64: "double",
} as const;

/** The element of the vector that holds each type. */
export const ELEMENTS = {
  bool: "i32",
  int32: "i32",
  uint32: "u32",
  float32: "f32",
  int64: "i64",
  uint64: "u64",
  float64: "f64",
} as const satisfies Record<ValueType, keyof typeof SCALAR_TYPES>;

export const isVectorType = (type: string): boolean => /^[iuf]\d+[vhq]$/.test(type);

/** A typedef for each scalar type, and for each vector and part of a vector of those. */
export function typeDefinitions(lanes: number): string[] {
  return Object.entries(SCALAR_TYPES).flatMap(([name, builtIn]) => [
    `typedef ${builtIn} ${name};`,
    ...Object.entries({ v: 4, h: 2, q: 1 }).map(
      ([suffix, laneBytes]) => `typedef ${name} ${name}${suffix} __attribute__((vector_size(${lanes * laneBytes})));`,
    ),
  ]);
}
