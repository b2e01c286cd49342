// Single elements on the host: from and to JavaScript values, and from one dtype to another.

import { invalid } from "./checks.ts";
import { DTYPE_TRAITS, type DType } from "./dtype.ts";
import { BFLOAT16, FLOAT16 } from "./half.ts";

/** An element as its dtype's host array holds it. */
export type Stored = number | bigint;

/** Any host array, for code that handles every dtype alike. */
export interface Elements {
  [index: number]: Stored;
  readonly length: number;
}

export function elementsOf(dtype: DType, { buffer, byteOffset, byteLength }: Uint8Array): Elements {
  const { HostArray, bytes } = DTYPE_TRAITS[dtype];
  return new HostArray(buffer, byteOffset, byteLength / bytes);
}

export function isInteger(dtype: DType): boolean {
  const { kind } = DTYPE_TRAITS[dtype];
  return kind === "int" || kind === "uint";
}

/** The least and the greatest value of an integer dtype. */
export function rangeOf(dtype: DType): [min: bigint, max: bigint] {
  const { kind, bytes } = DTYPE_TRAITS[dtype];
  const count = 1n << BigInt(bytes * 8);
  return kind === "int" ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

export function decoderOf(dtype: DType): (stored: Stored) => number | bigint | boolean {
  if (dtype === "bool") return (stored) => stored !== 0;
  if (dtype === "float16") return (bits) => FLOAT16.decode(bits as number);
  if (dtype === "bfloat16") return (bits) => BFLOAT16.decode(bits as number);
  return (stored) => stored;
}

/** Takes a user's value. Floats round, but an integer dtype refuses what it cannot hold exactly. */
export function encoderOf(dtype: DType, name: string): (value: unknown) => Stored {
  const store = storerOf(dtype);
  const [min, max] = rangeOf(dtype);
  const integer = isInteger(dtype);
  return (given) => {
    const value = typeof given === "boolean" ? Number(given) : given;
    if (typeof value !== "number" && typeof value !== "bigint")
      throw invalid(name, "a number, bigint or boolean", given);
    if (integer && (value < min || value > max || (typeof value === "number" && !Number.isInteger(value)))) {
      throw invalid(name, `a whole number from ${min} to ${max}, to be held in ${dtype}`, given);
    }
    return store(value);
  };
}

/** What `astype` does to one element. */
export function converterOf(from: DType, to: DType): (stored: Stored) => Stored {
  const decode = decoderOf(from);
  const store = storerOf(to);
  if (from === "bool") return (stored) => store(Number(decode(stored)));
  if (isInteger(from) || !isInteger(to)) return (stored) => store(decode(stored) as Stored);
  const [min, max] = rangeOf(to);
  return (stored) => {
    const value = decode(stored) as number;
    return store(value >= max ? max : value <= min ? min : Math.trunc(value) || 0);
  };
}

/** Gives what the host array turns into the element: a float is rounded once, and a whole number wraps. */
function storerOf(dtype: DType): (value: Stored) => Stored {
  switch (dtype) {
    case "bool":
      return (value) => (value === 0 || value === 0n ? 0 : 1);
    case "int64":
    case "uint64":
      return BigInt;
    case "float64":
      return Number;
    case "float32":
      return roundedToOdd;
    case "float16":
      return (value) => FLOAT16.encode(roundedToOdd(value));
    case "bfloat16":
      return (value) => BFLOAT16.encode(roundedToOdd(value));
    default:
      return (value) => (typeof value === "bigint" ? Number(BigInt.asIntN(32, value)) : value);
  }
}

/** A double that rounds to any narrower float as `value` itself would: the bits that it drops leave its last one set. */
function roundedToOdd(value: Stored): number {
  if (typeof value === "number") return value;
  const dropped = BigInt(Math.max((value < 0n ? -value : value).toString(2).length - 52, 0));
  const kept = value >> dropped;
  return Number((kept << dropped === value ? kept : kept | 1n) << dropped);
}
