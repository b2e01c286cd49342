import type { WasmKernel } from "../compiler/wasm-kernel.ts";
import type { RoutineCode, Run } from "./code.ts";

/** What a job runs: a traced kernel, a hand-written one, or a transfer. */
export interface Routine<Code extends RoutineCode = RoutineCode>
  extends Pick<WasmKernel, "argumentBytes" | "writeArguments"> {
  /** For messages. */
  readonly name: string;
  /** What a worker needs to run it. */
  readonly code: Code;
  /** Runs it on this thread. */
  run: Run;
}

/** The routines of one kernel. */
export interface KernelRoutines {
  /** Those that exist so far. */
  readonly built: readonly Routine[];
  /** The module of the first, or a hand-written kernel's text. */
  readonly native: unknown;
  /** The fastest for a grid. It may have to be compiled. */
  routineFor(grid: readonly number[]): Routine;
}
