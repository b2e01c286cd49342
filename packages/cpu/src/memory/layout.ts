// The map of a device's memory: the runtime's own areas, then the heap.

import { MAX_PAGES } from "../compiler/wasm-kernel.ts";

/** The unit in which a WebAssembly.Memory grows. */
export const PAGE_BYTES = 2 ** 16;

/** The most that one job's arguments may take. */
export const MAX_ARGUMENT_BYTES = 2 ** 15;
/** The arguments of a job that runs on the calling thread. */
export const INLINE_ARGUMENTS = 0;

/** Host bytes pass through here on their way to or from an address that `set` is slow at. */
export const RELAY = MAX_ARGUMENT_BYTES;
export const RELAY_BYTES = 2 ** 15;

/** How many streams can have jobs with the workers at one time: one for each bit of a word. */
export const RINGS = 32;
/** The room for the arguments of a ring's jobs. Each job's start inside it, and the last may run on past its end. */
export const RING_BYTES = 2 ** 16;

/** Where the arguments of a ring's jobs start. */
export function ringAddress(ring: number): number {
  return PAGE_BYTES + ring * (RING_BYTES + MAX_ARGUMENT_BYTES);
}

/** Kernels may read this far past either end of an array. */
export const OVERREAD_BYTES = 64;
/** 4092 MiB, which leaves room for the areas above. */
export const HEAP_BYTES = MAX_PAGES * PAGE_BYTES - 2 ** 22;
/** The last page is left for reads past the end. This is far above the `LOWEST_ADDRESS` that kernels rely on. */
export const HEAP_START = (MAX_PAGES - 1) * PAGE_BYTES - HEAP_BYTES;
