/** Why something failed. Programs branch on this, never on a message. */
export type ErrorCode =
  /** A wrong type, dtype, shape or device, or a size that is not a safe integer >= 0. */
  | "INVALID_ARGUMENT"
  /** A range that leaves its buffer, tensor, image or arena. */
  | "OUT_OF_RANGE"
  /** Past one of `device.info.limits`, or a stated limit of rank, nesting or size. */
  | "LIMIT_EXCEEDED"
  | "OUT_OF_MEMORY"
  /** Also a closed device, a view of a disposed owner and a rewound scratch slice. */
  | "DISPOSED"
  | "MAPPED"
  | "UNSUPPORTED"
  /** No such platform or device, or its driver is missing. */
  | "UNAVAILABLE"
  | "COMPILE_FAILED"
  | "EXECUTION_FAILED"
  | "DEVICE_LOST"
  | "MALFORMED_FILE";

const BRAND = Symbol.for("halyard.error");

/** Every error that Halyard throws or rejects with. */
export class HalyardError extends Error {
  override readonly name: string = "HalyardError";
  /** Why it failed. Branch on this, not on the message. */
  readonly code: ErrorCode;

  /** A plugin throws one of these to choose the code that its users see. */
  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
    Object.defineProperty(this, BRAND, { value: true });
  }

  /** @internal A backend may throw the class of another copy of core, and `instanceof` must still hold. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass inherits this method, and must keep the usual test
    if (this !== HalyardError) return super[Symbol.hasInstance](value);
    return value instanceof Error && BRAND in value;
  }
}

/** The text of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  if (thrown instanceof Error) return thrown.message;
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  return "message" in thrown && typeof thrown.message === "string" ? thrown.message : "an object was thrown";
}

/** Passes a HalyardError through, and makes anything else the `cause` of one. */
export function toHalyardError(thrown: unknown, code: ErrorCode, context: string): HalyardError {
  if (thrown instanceof HalyardError) return thrown;
  return new HalyardError(code, `${context}: ${messageOf(thrown)}`, { cause: thrown });
}

export function hasCode(thrown: unknown, code: ErrorCode): thrown is HalyardError {
  return thrown instanceof HalyardError && thrown.code === code;
}

/** Ends a switch that covers every case. The type checker proves that, but a plugin's IR may not have been checked. */
export function unreachable(unknown: never): never {
  const { op = unknown } = Object(unknown);
  throw new HalyardError("UNSUPPORTED", `there is no operation ${JSON.stringify(op)} here`);
}
