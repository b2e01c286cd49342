// When the device is ahead of the host, every promise that a long transfer or backlog awaits has already resolved.
// All of it would then run in microtasks, which keep timers and I/O waiting. So such work shares a slice of each turn.

import { setImmediate } from "node:timers/promises";

const SLICE_MS = 4;

let slice: { readonly startMs: number; readonly nextTurn: Promise<void> } | undefined;

/** The event loop's next turn, if the present turn's slice is spent. The first call in a turn starts its slice. */
export function overdueTurn(): Promise<void> | undefined {
  slice ??= {
    startMs: performance.now(),
    nextTurn: setImmediate().then(() => {
      slice = undefined;
    }),
  };
  return performance.now() - slice.startMs < SLICE_MS ? undefined : slice.nextTurn;
}
