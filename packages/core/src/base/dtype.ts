import { checkChoice, checkFunction, checkOptions } from "./checks.ts";
import { HalyardError } from "./error.ts";

/** The host array of each dtype. float16 and bfloat16 travel as their bits, on every runtime. */
export interface HostArrays {
  bool: Uint8Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  float16: Uint16Array;
  bfloat16: Uint16Array;
  float32: Float32Array;
  float64: Float64Array;
}

/** The type of a tensor's elements. */
export type DType = keyof HostArrays;

/** The size of a dtype's elements, and the fields of its DLPack `DLDataType`. */
export interface DTypeInfo {
  /** DLPack's type code. */
  code: number;
  /** The size of an element in bits. */
  bits: number;
  /** DLPack's count of vector lanes. */
  lanes: number;
  /** The size of an element in bytes. */
  bytes: number;
}

/** The constructor of a dtype's host array. */
export interface HostArrayType<D extends DType> {
  readonly name: string;
  new (length: number): HostArrays[D];
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): HostArrays[D];
}

interface DTypeTraits<D extends DType> {
  readonly kind: "bool" | "int" | "uint" | "float" | "bfloat";
  readonly bytes: 1 | 2 | 4 | 8;
  readonly HostArray: HostArrayType<D>;
}

export const DTYPE_TRAITS: { readonly [D in DType]: DTypeTraits<D> } = {
  bool: { kind: "bool", bytes: 1, HostArray: Uint8Array },
  int8: { kind: "int", bytes: 1, HostArray: Int8Array },
  int16: { kind: "int", bytes: 2, HostArray: Int16Array },
  int32: { kind: "int", bytes: 4, HostArray: Int32Array },
  int64: { kind: "int", bytes: 8, HostArray: BigInt64Array },
  uint8: { kind: "uint", bytes: 1, HostArray: Uint8Array },
  uint16: { kind: "uint", bytes: 2, HostArray: Uint16Array },
  uint32: { kind: "uint", bytes: 4, HostArray: Uint32Array },
  uint64: { kind: "uint", bytes: 8, HostArray: BigUint64Array },
  float16: { kind: "float", bytes: 2, HostArray: Uint16Array },
  bfloat16: { kind: "bfloat", bytes: 2, HostArray: Uint16Array },
  float32: { kind: "float", bytes: 4, HostArray: Float32Array },
  float64: { kind: "float", bytes: 8, HostArray: Float64Array },
};

/** All 13 dtypes. */
export const DTYPES: readonly DType[] = Object.freeze(Object.keys(DTYPE_TRAITS) as DType[]);

const DLPACK_CODES = { int: 0, uint: 1, float: 2, bfloat: 4, bool: 6 } as const;

export function checkDType<D extends DType>(dtype: D, name = "dtype"): D {
  return checkChoice(dtype, DTYPES, name) as D;
}

/** The size of a dtype's elements, and its DLPack description. */
export function dtypeInfo(dtype: DType): DTypeInfo {
  const { kind, bytes } = DTYPE_TRAITS[checkDType(dtype)];
  return { code: DLPACK_CODES[kind], bits: bytes * 8, lanes: 1, bytes };
}

/** Gives `Float32Array` for "float32", and so on. */
export function hostArrayType<D extends DType>(dtype: D): HostArrayType<D> {
  return DTYPE_TRAITS[checkDType(dtype)].HostArray;
}

/** Calls the case for `dtype`; throws UNSUPPORTED, listing the cases, where there is none. */
export function dispatchDType<R>(dtype: DType, cases: { [D in DType]?: (dtype: D) => R }): R {
  const table = checkOptions(cases, "cases") as Partial<Record<DType, (dtype: DType) => R>>;
  const chosen = table[checkDType(dtype)];
  if (chosen !== undefined) return checkFunction(chosen, `cases.${dtype}`)(dtype);
  const listed = DTYPES.filter((name) => table[name] !== undefined).join(", ") || "none";
  throw new HalyardError("UNSUPPORTED", `there is no case for ${dtype}; the cases are: ${listed}`);
}
