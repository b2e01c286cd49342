// The kit's assertions. They are its own, as it runs where neither Node's nor a framework's exist.

import { type ErrorCode, HalyardError } from "@halyard/core";

/** A device gave something other than what it owes. */
export class Mismatch extends Error {
  override readonly name = "Mismatch";
}

/** `expectation` says what should have been so. */
export function check(condition: boolean, expectation: string): asserts condition {
  if (!condition) throw new Mismatch(`expected that ${expectation}`);
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function show(value: unknown): string {
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "bigint") return `${value}n`;
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

function firstDifference(actual: unknown, expected: unknown): string | undefined {
  if (Object.is(actual, expected)) return undefined;
  if (!isList(actual) || !isList(expected)) return ` is ${show(actual)}, but should be ${show(expected)}`;
  if (actual.length !== expected.length) return ` has ${actual.length} elements, but should have ${expected.length}`;
  for (let index = 0; index < actual.length; index++) {
    if (Object.is(actual[index], expected[index])) continue;
    const difference = firstDifference(actual[index], expected[index]);
    if (difference !== undefined) return `[${index}]${difference}`;
  }
  return undefined;
}

/** Compares as `Object.is` does, so NaN equals NaN and -0 is not 0. Arrays of any kind go element by element. */
export function equal(actual: unknown, expected: unknown, what = "the result"): void {
  const difference = firstDifference(actual, expected);
  if (difference !== undefined) throw new Mismatch(`${what}${difference}`);
}

/** One code, or several of which any will do. */
type Codes = ErrorCode | readonly ErrorCode[];

/** What an error's message must hold. Separators between digits are ignored. */
type Mentions = readonly (string | number)[];

function checkError(codes: Codes, error: unknown, mentions: Mentions): HalyardError {
  const allowed = [codes].flat();
  if (!(error instanceof HalyardError && allowed.includes(error.code))) {
    const got = error instanceof HalyardError ? `${error.code}: ${error.message}` : String(error);
    throw new Mismatch(`expected ${allowed.join(" or ")}, but got ${got}`, { cause: error });
  }
  const text = error.message.replace(/(?<=\d)[,_](?=\d{3})/g, "");
  for (const mention of mentions) check(text.includes(String(mention)), `"${error.message}" mentions ${mention}`);
  return error;
}

/** `action` throws, at the call, a HalyardError with that code. */
export function throwsCode(codes: Codes, action: () => unknown, ...mentions: Mentions): HalyardError {
  try {
    action();
  } catch (error) {
    return checkError(codes, error, mentions);
  }
  throw new Mismatch(`expected ${[codes].flat().join(" or ")}, but nothing was thrown by ${action}`);
}

/** `promise` rejects with a HalyardError with that code. */
export async function rejectsCode(
  codes: Codes,
  promise: Promise<unknown>,
  ...mentions: Mentions
): Promise<HalyardError> {
  try {
    await promise;
  } catch (error) {
    return checkError(codes, error, mentions);
  }
  throw new Mismatch(`expected ${[codes].flat().join(" or ")}, but the promise resolved`);
}
