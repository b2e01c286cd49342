import { type ErrorCode, HalyardError } from "@halyard/core";
import { isInstance } from "./realms.ts";

const QUOTED_LENGTH = 120;

/** A value from a file, kept short and on one line. */
export function quoted(value: unknown): string {
  const json = JSON.stringify(value, (_, part) => shortened(part)) ?? "nothing";
  return json.length > QUOTED_LENGTH ? `${json.slice(0, QUOTED_LENGTH)}…` : json;
}

/** Drops what could not be shown anyway, as a header's string or array may take 100 MB. */
function shortened(part: unknown): unknown {
  if (typeof part === "string" || Array.isArray(part)) return part.slice(0, QUOTED_LENGTH);
  return typeof part === "bigint" ? String(part) : part;
}

/** `where` names the file, or the part of it. */
export function malformed(where: string, problem: string, cause?: unknown): HalyardError {
  return new HalyardError("MALFORMED_FILE", `${where}: ${problem}`, cause === undefined ? {} : { cause });
}

export function invalid(name: string, expected: string, value: unknown): HalyardError {
  const isObject = Object(value) === value;
  const actual = isObject ? `of the class ${Object(value).constructor?.name ?? "Object"}` : quoted(value);
  return new HalyardError("INVALID_ARGUMENT", `${name} must be ${expected}, but is ${actual}`);
}

/** Passes a HalyardError through, and makes anything else the `cause` of one. */
export function wrapped(thrown: unknown, code: ErrorCode, context: string): HalyardError {
  if (thrown instanceof HalyardError) return thrown;
  const reason = isInstance(thrown, Error) ? thrown.message : quoted(thrown);
  return new HalyardError(code, `${context}: ${reason}`, { cause: thrown });
}
