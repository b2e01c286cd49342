import type { WasmKernel } from "../compiler/wasm-kernel.ts";
import type { RoutineCode, Run } from "./code.ts";

/** What a job runs: a recorded kernel, a hand-written one, or a transfer. */
export interface Routine extends Pick<WasmKernel, "argumentBytes" | "writeArguments"> {
  /** For messages. */
  readonly name: string;
  /** What a worker needs to run it. */
  readonly code: RoutineCode;
  /** Runs it on this thread. */
  readonly run: Run;
}
