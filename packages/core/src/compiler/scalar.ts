import { invalid } from "../base/checks.ts";
import type { ValueType } from "../ir/program.ts";

const EXPECTED: Record<ValueType, string> = {
  bool: "true or false",
  int32: "an int32 (a whole number from -2^31 to 2^31 - 1)",
  uint32: "a uint32 (a whole number from 0 to 2^32 - 1)",
  int64: "an int64 (a safe integer, or a bigint from -2^63 to 2^63 - 1)",
  uint64: "a uint64 (a safe integer >= 0, or a bigint from 0 to 2^64 - 1)",
  float32: "a float32 (a number, at most 3.4e38 in size unless it is infinite)",
  float64: "a float64 (a number)",
};

function fromBigInt(type: ValueType, value: bigint): number | bigint | undefined {
  if (type === "int64") return BigInt.asIntN(64, value) === value ? value : undefined;
  if (type === "uint64") return BigInt.asUintN(64, value) === value ? value : undefined;
  return Number.isSafeInteger(Number(value)) ? fromNumber(type, Number(value)) : undefined;
}

function fromNumber(type: ValueType, value: number): number | bigint | undefined {
  switch (type) {
    case "float32": {
      const rounded = Math.fround(value);
      return Number.isFinite(rounded) || !Number.isFinite(value) ? rounded : undefined;
    }
    case "float64":
      return value;
    case "int32":
      return (value | 0) === value ? value | 0 : undefined;
    case "uint32":
      return value >>> 0 === value ? value >>> 0 : undefined;
    case "bool":
      return (value & 1) === value ? value & 1 : undefined;
    default:
      return Number.isSafeInteger(value) ? fromBigInt(type, BigInt(value)) : undefined;
  }
}

/** `value` in the form of `Launch.scalars`; INVALID_ARGUMENT if `type` cannot hold it. A float32 is rounded. */
export function checkScalar(type: ValueType, value: unknown, name: string): number | bigint {
  let scalar: number | bigint | undefined;
  if (typeof value === "number") scalar = fromNumber(type, value);
  else if (typeof value === "bigint") scalar = fromBigInt(type, value);
  else if (typeof value === "boolean" && type === "bool") scalar = value ? 1 : 0;
  if (scalar === undefined) throw invalid(name, EXPECTED[type], value);
  return scalar;
}
