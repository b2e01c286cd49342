import { inspect } from "node:util";
import { HalyardError } from "@halyard/core";

/** INVALID_ARGUMENT for a value that the user passed to this backend. */
export function invalid(name: string, expected: string, value: unknown): HalyardError {
  const shown = inspect(value, { depth: 0, maxArrayLength: 8, maxStringLength: 60, breakLength: Infinity });
  return new HalyardError("INVALID_ARGUMENT", `${name} must be ${expected}, but is ${shown}`);
}

/** A foreign pointer or handle, which travels as a bigint. `type` is its name in cuda.h. */
export function checkHandle(value: unknown, type: string): bigint {
  if (typeof value === "bigint" && value === BigInt.asUintN(64, value)) return value;
  throw invalid("a native handle of cuda", `a ${type} as a bigint`, value);
}
