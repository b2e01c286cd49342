import { type BulkModules, bulkOperations } from "../memory/bulk.ts";
import type { MemoryView } from "../memory/memory-view.ts";
import { type ScriptCode, scriptRunner } from "./script.ts";
import { copyRunner, fillRunner } from "./transfers.ts";

/**
 * Does some units of one job. The address has the job's arguments. `threadIndex` is below the pool's `concurrency`,
 * and no two calls that overlap in time have the same one, so it can pick a thread's own slice of a temporary array.
 */
export type Run = (argumentsAddress: number, firstUnit: number, endUnit: number, threadIndex: number) => void;

/** The `threadIndex` of the thread that opened the device. Workers count from 1. */
export const CALLING_THREAD_INDEX = 0;

/** A routine in a form that can be posted to a worker. */
export type RoutineCode =
  | { readonly kind: "kernel"; readonly module: WebAssembly.Module }
  | { readonly kind: "copy" | "fill"; readonly modules: BulkModules }
  | ({ readonly kind: "script" } & ScriptCode);

/** Makes code ready to run on the calling thread. */
export function instantiate(code: RoutineCode, memory: MemoryView): Run {
  switch (code.kind) {
    case "kernel":
      return memory.instantiate(code.module);
    case "copy":
      return copyRunner(memory, bulkOperations(code.modules, memory));
    case "fill":
      return fillRunner(memory, bulkOperations(code.modules, memory));
    case "script":
      return scriptRunner(code, memory);
  }
}
