import type { WasmLaunch } from "../compiler/wasm-kernel.ts";
import type { Routine } from "../routines/routine.ts";

/** One launch of a routine. */
export interface Job {
  readonly routine: Routine;
  readonly launch: WasmLaunch;
  /** Hears what the routine throws, perhaps several times, before the job ends. Without it, that loses the device. */
  readonly onError: ((error: unknown) => void) | undefined;
}
