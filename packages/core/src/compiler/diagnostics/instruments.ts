import { rewrite } from "../../ir/rewrite.ts";
import { isValue, memoryOf } from "../../ir/walk.ts";
import type { BoundLaunch, Launchable } from "../launchable.ts";
import { TracedLaunchable } from "../lowering/variants.ts";
import type { TracedKernel } from "../traced.ts";
import { buildChecks, type Checks } from "./checks.ts";
import { withParameters } from "./parameters.ts";
import { type LineFormat, PRINT_LOG, printLogLength } from "./print-log.ts";

/** A kernel that prints. */
export interface Printing {
  /** Takes the user's arguments, and then the log. */
  readonly kernel: Launchable;
  readonly formats: readonly LineFormat[];
  /** In words. */
  readonly logLength: number;
}

/** A traced kernel in each form that it may run in. */
export class Instruments {
  /** Takes the user's arguments alone, and so prints nothing. */
  readonly plain: Launchable;
  readonly printing: Printing | undefined;
  /** With the log of what it prints, if it has one. */
  readonly #whole: TracedKernel;
  readonly #checks = new Map<number | string, Checks>();

  constructor(traced: TracedKernel, formats: readonly LineFormat[]) {
    if (formats.length === 0) {
      this.#whole = traced;
      this.plain = new TracedLaunchable(traced);
      return;
    }
    const silent = rewrite(traced.body, (statement, out) => {
      if (memoryOf(statement) !== PRINT_LOG) return out.emit(statement);
      return isValue(statement) ? out.int(0) : undefined;
    });
    this.#whole = withParameters(traced, [PRINT_LOG]);
    this.plain = new TracedLaunchable({ ...traced, body: silent });
    this.printing = { kernel: new TracedLaunchable(this.#whole), formats, logLength: printLogLength(formats) };
  }

  /** Their kernels take the log of a kernel that prints as one of its arguments. */
  checksFor({ grid, aliases }: BoundLaunch): Checks {
    const key = aliases === undefined ? grid.length : `${grid.length} ${aliases}`;
    const checks = this.#checks.get(key) ?? buildChecks(this.#whole, grid.length, aliases);
    this.#checks.set(key, checks);
    return checks;
  }
}
