import { type ErrorCode, HalyardError } from "@halyard/core";

/** A name from a file, kept short and on one line. */
export function quoted(text: unknown): string {
  const json = JSON.stringify(text, (_, value) => (typeof value === "bigint" ? String(value) : value)) ?? "nothing";
  return json.length > 120 ? `${json.slice(0, 120)}…` : json;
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
  const reason = thrown instanceof Error ? thrown.message : quoted(thrown);
  return new HalyardError(code, `${context}: ${reason}`, { cause: thrown });
}
