import { type DType, HalyardError } from "@halyard/core";
import { malformed, quoted } from "../errors.ts";
import type { Literal } from "./literal.ts";

const CODES: Readonly<Record<DType, string | undefined>> = {
  bool: "b1",
  int8: "i1",
  int16: "i2",
  int32: "i4",
  int64: "i8",
  uint8: "u1",
  uint16: "u2",
  uint32: "u4",
  uint64: "u8",
  float16: "f2",
  bfloat16: undefined,
  float32: "f4",
  float64: "f8",
};

const KINDS_THAT_WE_LACK = new Map([
  ["c", "complex numbers"],
  ["f", "long doubles"],
  ["O", "Python objects"],
  ["U", "strings"],
  ["S", "byte strings"],
  ["V", "raw bytes, which is how NumPy saves bfloat16 and float8"],
  ["M", "datetime64"],
  ["m", "timedelta64"],
]);

export function parseDescr(where: string, descr: Literal | undefined): { dtype: DType; bigEndian: boolean } {
  const [, order, code = ""] = (typeof descr === "string" && /^([<>|=]?)(.+)$/.exec(descr)) || [];
  const dtype = (Object.keys(CODES) as DType[]).find((each) => CODES[each] === code);
  if (dtype !== undefined) return { dtype, bigEndian: order === ">" };
  const lacking = Array.isArray(descr) ? "structured records" : KINDS_THAT_WE_LACK.get(code.charAt(0));
  if (lacking === undefined) throw malformed(where, `its header's descr, ${quoted(descr)}, is no NumPy dtype`);
  throw new HalyardError(
    "UNSUPPORTED",
    `${where}: Halyard has no dtype for ${quoted(descr)} (${lacking}); of an archive, the option names loads the other arrays`,
  );
}

export function descrOf(dtype: DType): string {
  const code = CODES[dtype];
  if (code !== undefined) return `${code.endsWith("1") ? "|" : "<"}${code}`;
  throw new HalyardError(
    "UNSUPPORTED",
    `NumPy has no ${dtype}: save it as safetensors, or call astype("float32") first`,
  );
}
