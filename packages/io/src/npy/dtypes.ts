// The `descr` of a .npy header. NumPy writes a byte order, a kind and a size, as in "<f4". It reads whatever
// `numpy.dtype` takes, so other writers use its one-letter codes and its names too.

import { type DType, HalyardError } from "@halyard/core";
import { malformed, quoted } from "../errors.ts";
import type { Literal } from "./literal.ts";

/**
 * Each dtype's kind and size, and then its other codes. C's `long` and pointers count as 64 bits. A file that meant 32
 * is then too short for its shape, so it is refused and never misread.
 */
const CODES: Readonly<Record<DType, readonly string[]>> = {
  bool: ["b1", "?"],
  int8: ["i1", "b"],
  int16: ["i2", "h"],
  int32: ["i4", "i"],
  int64: ["i8", "q", "l", "n", "p"],
  uint8: ["u1", "B"],
  uint16: ["u2", "H"],
  uint32: ["u4", "I"],
  uint64: ["u8", "Q", "L", "N", "P"],
  float16: ["f2", "e"],
  bfloat16: [],
  float32: ["f4", "f"],
  float64: ["f8", "d"],
};

/** NumPy's names for each dtype, besides the one that it shares with Halyard. */
const ALIASES: Readonly<Partial<Record<DType, readonly string[]>>> = {
  bool: ["bool_", "bool8"],
  int8: ["byte"],
  int16: ["short"],
  int32: ["intc"],
  int64: ["int", "int_", "intp", "long", "longlong"],
  uint8: ["ubyte"],
  uint16: ["ushort"],
  uint32: ["uintc"],
  uint64: ["uint", "uintp", "ulong", "ulonglong"],
  float16: ["half"],
  float32: ["single"],
  float64: ["float", "float_", "double"],
};

const DTYPES_BY_SPELLING: ReadonlyMap<string, DType> = new Map(
  (Object.keys(CODES) as DType[]).flatMap((dtype) =>
    [dtype, ...CODES[dtype], ...(ALIASES[dtype] ?? [])].map((spelling) => [spelling, dtype] as const),
  ),
);

const STRUCTURED = "structured records";

const KINDS_THAT_WE_LACK: readonly (readonly [spellings: RegExp, inWords: string])[] = [
  [/^(f1|float8_\w+)$/, "float8"],
  [/^(f12|f16|g|longdouble|float96|float128)$/, "long doubles"],
  [/^(c\d+|[FDG]|complex\d*|c(single|double|longdouble))$/, "complex numbers"],
  [/^(O\d*|object_?)$/, "Python objects"],
  [/^(U\d*|T|str_?|unicode_?)$/, "strings"],
  [/^([Sa]\d*|c|bytes_?|string_)$/, "byte strings"],
  [/^(V\d*|void)$/, "raw bytes, which is how NumPy saves bfloat16 and most float8"],
  [/^(M8?|datetime64)(\[\w+\])?$/, "datetime64"],
  [/^(m8?|timedelta64)(\[\w+\])?$/, "timedelta64"],
  // Fields, as in "f4,i4", or a count of elements, as in "3f4" and "(2,2)f4".
  [/,|^[\d(]/, STRUCTURED],
];

/** What a `descr` means. */
export interface Descr {
  /** Undefined where Halyard has no such dtype. */
  readonly dtype: DType | undefined;
  /** The `descr` as the file has it; the start of it, where it lists fields. */
  readonly fileDType: string;
  /** Where `dtype` is undefined, what kind of data it is. */
  readonly kind?: string;
  readonly bigEndian?: boolean;
}

export function parseDescr(where: string, descr: Literal | undefined): Descr {
  if (Array.isArray(descr)) return { dtype: undefined, fileDType: quoted(descr), kind: STRUCTURED };
  if (typeof descr === "string") {
    const spelling = descr.replace(/^[<>|=]/, "");
    const dtype = DTYPES_BY_SPELLING.get(spelling);
    if (dtype !== undefined) return { dtype, fileDType: descr, bigEndian: descr.startsWith(">") };
    const [, kind] = KINDS_THAT_WE_LACK.find(([spellings]) => spellings.test(spelling)) ?? [];
    if (kind !== undefined) return { dtype, fileDType: descr, kind };
  }
  throw malformed(where, `its header's descr, ${quoted(descr)}, is no NumPy dtype`);
}

export function descrOf(dtype: DType): string {
  const [code] = CODES[dtype];
  if (code !== undefined) return `${code.endsWith("1") ? "|" : "<"}${code}`;
  throw new HalyardError(
    "UNSUPPORTED",
    `NumPy has no ${dtype}: save it as safetensors, or call astype("float32") first`,
  );
}
