// The kernel whose body is running now. Builder functions find it here, so users pass no context around.

import { checkFunction } from "../../base/checks.ts";
import { HalyardError } from "../../base/error.ts";
import { Emitter } from "../../ir/emitter.ts";
import type { IrStatement, IrValue, ScalarSlot } from "../../ir/program.ts";
import { Quantities } from "../lowering/quantities.ts";

/** The most IR statements in one kernel, with its constants and the arithmetic of its indices. */
const MAX_OPERATIONS = 50_000;
/** The most `when`s and `loop`s inside one another. WGSL compilers stop at about four times as many braces. */
const MAX_NESTING = 32;

/** The body of a kernel, a `when` or a `loop`. */
export interface Scope {
  readonly isLoop: boolean;
}

let current: Recording | undefined;

export function misuse(message: string): HalyardError {
  return new HalyardError("INVALID_ARGUMENT", message);
}

/** Calls a user's function, which must have recorded everything by the time it returns. */
export function runBody<A extends unknown[]>(name: string, body: (...args: A) => unknown, ...args: A): void {
  const result = checkFunction(body, name)(...args);
  if (!(result instanceof Promise)) return;
  // It will fail when it resumes outside the kernel, and the error below has already said why.
  result.catch(() => {});
  throw misuse(`${name} is async, but a kernel is recorded at once. Await what it needs before calling kernel()`);
}

/** Collects what a body does, and refuses a kernel that is too long or too deep. */
export class Recording extends Emitter {
  readonly quantities: Quantities = new Quantities();
  /** The scalars that are sizes, and so never negative. */
  readonly sizes: Set<ScalarSlot> = new Set();
  /** The start and end of each loop index. */
  readonly loops: Map<IrValue, readonly [IrValue, IrValue]> = new Map();
  /** The open scopes, the outermost first. */
  readonly scopes: Scope[] = [{ isLoop: false }];
  #operations = 0;

  /** The recording that is under way. `user` names what needs one. */
  static current(user: string): Recording {
    if (current === undefined) throw misuse(`${user} works only inside the body of a kernel(), while that runs`);
    return current;
  }

  /** Makes this the current recording while `record` runs. A body may define another kernel. */
  during<R>(record: () => R): R {
    const outer = current;
    current = this;
    try {
      return record();
    } finally {
      current = outer;
    }
  }

  get scope(): Scope {
    return this.scopes.at(-1) as Scope;
  }

  override emit<S extends IrStatement>(statement: S): S {
    if (++this.#operations > MAX_OPERATIONS) {
      throw new HalyardError(
        "LIMIT_EXCEEDED",
        `a kernel may have ${MAX_OPERATIONS} operations, but this one has more. ` +
          "A JavaScript loop records its body every time round: use loop() instead",
      );
    }
    return super.emit(statement);
  }

  /** What `record` emits in a new scope. */
  scoped(isLoop: boolean, record: () => void): IrStatement[] {
    if (this.scopes.length > MAX_NESTING) {
      throw new HalyardError(
        "LIMIT_EXCEEDED",
        `when() and loop() may nest ${MAX_NESTING} deep, but this kernel nests deeper. Use select(), or and()`,
      );
    }
    this.scopes.push({ isLoop });
    try {
      return this.nested(record);
    } finally {
      this.scopes.pop();
    }
  }

  /** Checks that something made in `scope` can be used here. */
  checkOpen(scope: Scope, name: string): void {
    if (this.scopes.includes(scope)) return;
    throw misuse(
      `${name} is used outside the when(), loop() or kernel() that made it. ` +
        "To carry a value out of a block, set a variable() that was declared before it",
    );
  }
}
