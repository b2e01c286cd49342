// The option `threads`, which both platforms for the processor take.

import { HalyardError } from "@halyard/core";

export const MAX_THREADS = 1024;

/** Throws INVALID_ARGUMENT for what is no count of threads. */
export function checkThreads(threads: number): number {
  if (Number.isInteger(threads) && threads >= 1 && threads <= MAX_THREADS) return threads;
  const given = typeof threads === "number" ? threads : `of type ${typeof threads}`;
  throw new HalyardError(
    "INVALID_ARGUMENT",
    `threads must be a whole number from 1 to ${MAX_THREADS}, but is ${given}`,
  );
}
