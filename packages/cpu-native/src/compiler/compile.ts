// Prints the kernel IR as C with vector types. The vectoriser writes the vector IR, and this folder is its machine:
//
//   machine.ts, memory/   which instructions make up a cast, a division, a load or a store
//   library/              those instructions as small C functions, for each processor
//   c/                    the vector IR as statements and expressions

import type { ExtendedProgram, KernelFeatures } from "@halyard/core/plugin";
import { DIVISION_FIELDS, ModuleBuilder, type Phases, planKernel } from "@halyard/vectoriser";
import { ArgumentLayout } from "./arguments.ts";
import { readArguments } from "./c/argument-nodes.ts";
import { printModule } from "./c/module.ts";
import type { CKernel } from "./c-kernel.ts";
import type { InstructionSet } from "./instruction-sets.ts";
import { libraryFor } from "./library/library.ts";
import { machineFor } from "./machine.ts";

/** A generous bound on what one operation of a kernel with ranges takes, in a lane of a vector. */
const OPERATION_NANOSECONDS = 0.15;

const OPTIONS = ["-O2"];

/** The least that shows a compiler to work. */
export const PROBE = { name: "an empty kernel", source: "void halyard_run(void) {}\n", options: OPTIONS };

/** What `printKernel` takes, on a device with so many threads of its own. The calling thread is one more. */
export function kernelFeatures(set: InstructionSet, cacheBytes: number, threads: number): KernelFeatures {
  return {
    // A variant takes far longer to compile here than in WebAssembly, but only once for each machine. Without constant
    // strides, a pixel's channels would be gathered one by one.
    fastCompile: true,
    operations: ["multiplyAdd", "decodeFloat16", "encodeFloat16", "compareExchange"],
    dotLength: set.dotLength,
    vectors: { lanes: set.lanes, registers: set.registers, cacheBytes, threads: threads + 1 },
  };
}

/** Prints a program that has no images. */
export function* printKernel(program: ExtendedProgram, set: InstructionSet): Phases<CKernel> {
  const library = libraryFor(set);
  const machine = machineFor(set, library);
  const { define, divide, unitCost } = planKernel(program, machine);
  const layout = new ArgumentLayout(program, DIVISION_FIELDS);
  const module = new ModuleBuilder(machine);
  yield* define(module, "i64", readArguments);
  return {
    name: program.name,
    source: yield* printModule(module.functions, layout, library),
    options: OPTIONS,
    layout,
    writeValues(view, { grid, scalars, operationCount }) {
      layout.writeScalars(view, scalars);
      const units = divide(grid, (position, value) => view.setInt32(4 * position, value, true));
      const cost = operationCount === undefined ? units * unitCost(scalars) : operationCount * OPERATION_NANOSECONDS;
      return { units, cost };
    },
  };
}
