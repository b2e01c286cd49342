import type { DType } from "@halyard/core";

/** WGSL's name for each value type that it has. */
export const WGSL_TYPES = { bool: "bool", int32: "i32", uint32: "u32", float32: "f32" } as const;

/** The type in which a buffer holds a dtype. WGSL has nothing narrower than a word, so the rest are packed into u32. */
export function wordType(dtype: DType): string {
  return dtype === "int32" || dtype === "float32" ? WGSL_TYPES[dtype] : "u32";
}
