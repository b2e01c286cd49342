import type { DType } from "@halyard/core";

/** The format's name for each dtype. */
export const FILE_DTYPES: Readonly<Record<DType, string>> = {
  bool: "BOOL",
  int8: "I8",
  int16: "I16",
  int32: "I32",
  int64: "I64",
  uint8: "U8",
  uint16: "U16",
  uint32: "U32",
  uint64: "U64",
  float16: "F16",
  bfloat16: "BF16",
  float32: "F32",
  float64: "F64",
};

export const DTYPES_BY_FILE_NAME: ReadonlyMap<string, DType> = new Map(
  Object.entries(FILE_DTYPES).map(([dtype, name]) => [name, dtype as DType]),
);
