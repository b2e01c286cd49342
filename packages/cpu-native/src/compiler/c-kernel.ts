// What the compiler hands to the runtime.

import type { Launch } from "@halyard/core/plugin";
import type { ArgumentLayout } from "./arguments.ts";

/** How a launch divides. */
export interface WorkPlan {
  /** How many independent units of work there are. Any ranges of them may run on any threads, in any order. */
  readonly units: number;
  /** An upper bound on the work of the whole launch, in about nanoseconds; Infinity where a loop has no known bound. */
  readonly cost: number;
}

/**
 * C that defines `halyard_run(arguments, firstUnit, endUnit, threadIndex)`. It touches no memory but the arguments,
 * which it only reads, and the launch's arrays. An empty array must still point at 8 readable bytes.
 */
export interface CKernel {
  readonly name: string;
  readonly source: string;
  /** For the C compiler, after the source's name. */
  readonly options: readonly string[];
  readonly layout: ArgumentLayout;
  /** Writes the part of the arguments that follows the arrays. */
  writeValues(view: DataView, launch: Pick<Launch, "grid" | "scalars" | "operationCount">): WorkPlan;
}
