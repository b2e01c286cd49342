// `memory.copy` and `memory.fill`, as functions. On shared memory, typed arrays' own methods are 5 to 10 times slower.

import type { MemoryView } from "./memory-view.ts";

/** Addresses and lengths are in bytes. */
export interface BulkOperations {
  copy(destination: number, source: number, byteLength: number): void;
  fill(destination: number, byte: number, byteLength: number): void;
}

/** For each operation, a module that exports it as `run`. */
export type BulkModules = Readonly<Record<keyof BulkOperations, WebAssembly.Module>>;

/** The operations on one memory, for the calling thread. */
export function bulkOperations({ copy, fill }: BulkModules, memory: MemoryView): BulkOperations {
  return { copy: memory.instantiate(copy), fill: memory.instantiate(fill) };
}
