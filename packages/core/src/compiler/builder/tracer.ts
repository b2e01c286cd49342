// Tracing is running a kernel's body once, with values that note what is done to them. The tracer of the body that is
// running is kept here, so that users pass no context around.

import { checkFunction } from "../../base/checks.ts";
import { HalyardError } from "../../base/error.ts";
import type { SlipListener } from "../../base/slips.ts";
import { Emitter } from "../../ir/emitter.ts";
import type { Statement } from "../../ir/nodes.ts";
import type { ArraySlot } from "../../ir/program.ts";
import type { Scalar } from "../../ir/types.ts";
import type { LineFormat } from "../diagnostics/print-log.ts";

/** The most IR statements in one kernel, with its constants and the arithmetic of its indices. */
const MAX_OPERATIONS = 50_000;
/** The most blocks inside one another. WGSL compilers stop at about four times as many braces. */
const MAX_NESTING = 32;

/** The body of a kernel, or a block in it. */
export interface Scope {
  readonly kind: "kernel" | "when" | "loop" | "range";
  /** Such as "the term of sum()". */
  readonly name: string;
  /** Whether it may be run again, or not at all, to suit a schedule. */
  readonly forbidsStores?: boolean;
}

let current: Tracer | undefined;

export function misuse(message: string): HalyardError {
  return new HalyardError("INVALID_ARGUMENT", message);
}

/** Calls a user's function, which must have traced everything by the time it returns. */
export function runBody<A extends unknown[]>(name: string, body: (...args: A) => unknown, ...args: A): unknown {
  const result = checkFunction(body, name)(...args);
  if (!(result instanceof Promise)) return result;
  // It will fail when it resumes outside the kernel, and the error below has already said why.
  result.catch(() => {});
  throw misuse(`${name} is async, but a kernel is traced at once. Await what it needs before calling kernel()`);
}

/** Collects what a body does, and refuses a kernel that is too long or too deep. */
export class Tracer extends Emitter {
  /** The open scopes, the outermost first. */
  readonly scopes: Scope[] = [{ kind: "kernel", name: "the body of kernel()" }];
  /** The shape of each scratch array and table. */
  readonly privateShapes: Map<ArraySlot, readonly number[]> = new Map();
  readonly tables: Map<ArraySlot, readonly Scalar[]> = new Map();
  /** One for each call of `print`. */
  readonly lineFormats: LineFormat[] = [];
  readonly onSlip: SlipListener["onSlip"];
  scratchBytes = 0;
  /** The `index` of the next scratch array or table. Those of parameters are their positions. */
  nextArrayIndex: number;
  #operations = 0;

  constructor(parameterCount: number, { onSlip }: SlipListener) {
    super();
    this.onSlip = onSlip;
    this.nextArrayIndex = parameterCount;
  }

  /** The tracer that is at work. `user` names what needs one. */
  static current(user: string): Tracer {
    if (current === undefined) throw misuse(`${user} works only inside the body of a kernel(), while that runs`);
    return current;
  }

  /** Makes this the current tracer while `trace` runs. A body may define another kernel. */
  during<R>(trace: () => R): R {
    const outer = current;
    current = this;
    try {
      return trace();
    } finally {
      current = outer;
    }
  }

  get scope(): Scope {
    return this.scopes.at(-1) as Scope;
  }

  override emit<S extends Statement>(statement: S): S {
    this.charge(1);
    return super.emit(statement);
  }

  /** Counts operations against the limit, such as those that a statement will be lowered to. */
  charge(operations: number): void {
    this.#operations += operations;
    if (this.#operations <= MAX_OPERATIONS) return;
    throw new HalyardError(
      "LIMIT_EXCEEDED",
      `a kernel may have ${MAX_OPERATIONS} operations, but this one has more. ` +
        "A JavaScript loop traces its body every time round: use loop() instead",
    );
  }

  /** Has `scope` open while `trace` runs. */
  within<R>(scope: Scope, trace: () => R): R {
    if (this.scopes.length > MAX_NESTING) {
      throw new HalyardError(
        "LIMIT_EXCEEDED",
        `when(), loop() and ranges may nest ${MAX_NESTING} deep, but this kernel nests deeper. Use select(), or and()`,
      );
    }
    this.scopes.push(scope);
    try {
      return trace();
    } finally {
      this.scopes.pop();
    }
  }

  /** Checks that something made in `scope` can be used here. */
  checkOpen(scope: Scope, name: string): void {
    if (this.scopes.includes(scope)) return;
    const advice =
      scope.kind === "range"
        ? "Only the result of a range leaves it, and reduce() gives several"
        : "To carry a value out of a block, set a variable() that was declared before it";
    throw misuse(`${name} is used outside ${scope.name}, which made it. ${advice}`);
  }

  checkMayStore(call: string): void {
    const scope = this.scopes.find(({ forbidsStores }) => forbidsStores);
    if (scope !== undefined) throw misuse(`${call} is inside ${scope.name}, which may not store`);
  }
}
