// Checks of what JavaScript callers pass. Each takes the argument's name, for the message.

import { version } from "../../package.json";
import { HalyardError } from "./error.ts";

const CORE_VERSION = Symbol.for("halyard.version");

/** The method that `console.log` calls in Node, Bun and Deno. */
export const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

/** Marks a class's instances, so that another copy of core can say whose they are. */
export function stampVersion(prototype: object): void {
  Object.defineProperty(prototype, CORE_VERSION, { value: version });
}

/** A short form of any value, for a message. */
export function show(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) {
    if (depth > 1 || value.length > 16) return `an array of ${value.length}`;
    return `[${value.map((item) => show(item, depth + 1)).join(", ")}]`;
  }
  const name: unknown = Reflect.get(value, Symbol.toStringTag) ?? value.constructor?.name;
  if (typeof name !== "string" || name === "Object") return "an object";
  return `${/^[AEIO]/.test(name) ? "an" : "a"} ${name}`;
}

/** INVALID_ARGUMENT: "`name` must be `expected`, but is `value`". */
export function invalid(name: string, expected: string, value: unknown): HalyardError {
  return new HalyardError("INVALID_ARGUMENT", `${name} must be ${expected}, but is ${show(value)}`);
}

/** As `invalid`, for a value that is no instance of core's class `className`. It may be another copy's. */
export function notInstance(name: string, className: string, value: unknown): HalyardError {
  const object: Record<symbol, unknown> = Object(value);
  if (object[CORE_VERSION] === undefined || object[Symbol.toStringTag] !== className) {
    return invalid(name, `a ${className}`, value);
  }
  return new HalyardError(
    "INVALID_ARGUMENT",
    `${name} was made by another copy of @halyard/core (${object[CORE_VERSION]}) than this one (${version}). ` +
      "Install a single copy: `npm ls @halyard/core` shows who brings each",
  );
}

/** A size, count or offset. */
export function checkSize(value: unknown, name: string): number {
  if (!Number.isSafeInteger(value) || (value as number) < 0) throw invalid(name, "a whole number >= 0", value);
  // Adding zero turns -0 into 0.
  return (value as number) + 0;
}

const NO_OPTIONS = Object.freeze({});

/** An options object that may be left out. */
export function checkOptions<T extends object>(options: T | undefined, name = "options"): Partial<T> {
  if (options === undefined) return NO_OPTIONS;
  // The tag gives away a typed array, a promise or a stream that was passed in place of `{ into }` or `{ stream }`.
  if (typeof options !== "object" || options === null || Array.isArray(options) || Symbol.toStringTag in options) {
    throw invalid(name, "a plain object", options);
  }
  return options;
}

export function checkFunction<T>(value: T, name: string): T {
  if (typeof value !== "function") throw invalid(name, "a function", value);
  return value;
}

/** A boolean that may be left out. */
export function checkFlag(value: unknown, name: string): boolean {
  if (value !== undefined && typeof value !== "boolean") throw invalid(name, "true or false", value);
  return value === true;
}

export function checkChoice<T extends string>(value: unknown, choices: readonly T[], name: string): T {
  if (!choices.includes(value as T)) throw invalid(name, `one of ${choices.join(", ")}`, value);
  return value as T;
}

/** The bytes of a typed array or DataView, not copied. */
export function checkBytes(value: unknown, name: string): Uint8Array {
  if (!ArrayBuffer.isView(value)) throw invalid(name, "a typed array or a DataView", value);
  try {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  } catch (cause) {
    throw new HalyardError("INVALID_ARGUMENT", `${name} is a view of a detached ArrayBuffer`, { cause });
  }
}

export function checkMethods<T>(object: T, methods: readonly (keyof T & string)[], name: string): void {
  const missing = methods.filter((method) => typeof object?.[method] !== "function");
  if (missing.length > 0) throw new HalyardError("INVALID_ARGUMENT", `${name} has no method ${missing.join(", ")}`);
}
