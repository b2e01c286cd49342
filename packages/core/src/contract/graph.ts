import type { Block } from "./memory.ts";
import type { BackendTypes, Launch, Outcome, StreamImpl } from "./stream.ts";

/** One command of a graph, with what the stream's method of that name would get. All its memory is the device's own. */
export type GraphCommand<T extends BackendTypes = BackendTypes> =
  | { readonly kind: "launch"; readonly kernel: T["kernel"]; readonly launch: Launch<T> }
  | { readonly kind: "copy"; readonly source: Block<T["buffer"]>; readonly destination: Block<T["buffer"]> }
  | { readonly kind: "fill"; readonly destination: Block<T["buffer"]>; readonly pattern: Uint8Array };

/** Commands that a backend has made ready to run many times. */
export interface GraphImpl<T extends BackendTypes = BackendTypes> {
  /**
   * Runs them in order, as one command of any stream of the device. Their memory and kernels are alive until it has
   * finished, but may be freed between replays, after which none follows. If it fails, core takes all of them as failed.
   */
  replay(stream: StreamImpl<T>): Outcome;
  /** Called once, when no replay is pending. Never throws. */
  dispose(): void;
}
