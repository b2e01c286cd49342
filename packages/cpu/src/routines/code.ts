import { type BulkModules, bulkOperations } from "../memory/bulk.ts";
import type { MemoryView } from "../memory/memory-view.ts";
import { type ScriptCode, scriptRunner } from "./script.ts";
import { copyRunner, fillRunner } from "./transfers.ts";

/** Does some units of one job. The address has the job's arguments. */
export type Run = (argumentsAddress: number, firstUnit: number, endUnit: number) => void;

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
