// Only what cannot live in shared memory travels as a message.

import type { RoutineCode } from "../routines/code.ts";

/** From a pool to a worker. Each has the work queue's count of posts at the time. */
export type ToWorker = { readonly posts: number } & (
  | {
      readonly kind: "start";
      readonly memory: WebAssembly.Memory;
      readonly workQueue: ArrayBufferLike;
      readonly threads: number;
      readonly threadIndex: number;
      /** Whether it works only while the calling thread cannot. */
      readonly isReserve: boolean;
      readonly codes: Map<number, RoutineCode>;
    }
  | { readonly kind: "add"; readonly routine: number; readonly code: RoutineCode }
  | { readonly kind: "remove"; readonly routine: number }
);

/** From a worker to its pool. */
export type FromWorker =
  /** It has started, and takes work. */
  | { readonly kind: "ready" }
  /** A watched job has finished, a ring has run dry, or there is work again for the calling thread. */
  | { readonly kind: "progress" }
  /** Units of a ring's current job threw. The pool marks them done, so the job cannot end before its error is known. */
  | { readonly kind: "failure"; readonly ring: number; readonly units: number; readonly error: unknown };
