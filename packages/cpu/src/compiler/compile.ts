// Compiles the kernel IR to WebAssembly SIMD. The vectoriser writes the vector IR, and this folder is its machine:
//
//   arithmetic/  casts, and the operations that WebAssembly has no single instruction for
//   memory/      loads, stores and atomics
//   wasm/        the instructions and the binary format

import type { ExtendedProgram, KernelFeatures } from "@halyard/core/plugin";
import { finish, ModuleBuilder, type Phases, planKernel, type VectorPlan } from "@halyard/vectoriser";
import { ArgumentLayout, MAX_SCALARS } from "./arguments.ts";
import { WASM_MACHINE } from "./machine.ts";
import { writeMemory } from "./memory/access.ts";
import { encodeModule } from "./wasm/module.ts";
import type { WasmKernel } from "./wasm-kernel.ts";

/** A generous bound on what one operation of a kernel with ranges takes, in a lane of a vector. */
const OPERATION_NANOSECONDS = 0.15;

/** What `compileKernel` takes, on a device where this many threads may run kernels at once. */
export function kernelFeatures(threads: number): KernelFeatures {
  return {
    fastCompile: true,
    maxScalars: MAX_SCALARS,
    operations: ["multiplyAdd", "decodeFloat16", "compareExchange"],
    dotLength: 2,
    // WebAssembly cannot ask for these. x86-64 has the fewest registers of its hosts, and most cores have such a cache.
    vectors: { lanes: WASM_MACHINE.lanes, registers: 16, cacheBytes: 2 ** 20, threads },
  };
}

/** Compiles a program that has no images. `shared` says whether the memory that it will import is. */
export function* compileKernel(program: ExtendedProgram, options: { shared: boolean }): Phases<WasmKernel> {
  return yield* compilePlan(planKernel(program, WASM_MACHINE), new ArgumentLayout(program), options.shared);
}

function* compilePlan(plan: VectorPlan, layout: ArgumentLayout, shared: boolean): Phases<WasmKernel> {
  const { alternative } = plan;
  const module = new ModuleBuilder(WASM_MACHINE);
  yield;
  yield* plan.define(module, "i32", (code, argumentsAddress) => layout.reader(code, argumentsAddress));
  yield;
  const bytes = encodeModule(module.functions, shared);
  yield;
  const other = alternative && {
    suits: alternative.suits,
    compile: () => finish(compilePlan(alternative.plan(), layout, shared)),
  };
  return kernelOf(bytes, plan, layout, other);
}

function kernelOf(
  bytes: WasmKernel["bytes"],
  { divide, unitCost }: VectorPlan,
  layout: ArgumentLayout,
  alternative: WasmKernel["alternative"],
): WasmKernel {
  return {
    bytes,
    alternative,
    argumentBytes: layout.byteLength,
    writeArguments(view, byteOffset, launch) {
      const { grid, scalars, operationCount } = launch;
      layout.write(view, byteOffset, launch);
      const units = divide(grid, (position, value) => view.setInt32(byteOffset + 4 * position, value, true));
      const cost = operationCount === undefined ? units * unitCost(scalars) : operationCount * OPERATION_NANOSECONDS;
      return { units, cost };
    },
  };
}

/** A module like a kernel's, whose `run` is that one instruction, with its three operands. */
export function compileBulkOperation(
  opcode: "memory.copy" | "memory.fill",
  options: { shared: boolean },
): Uint8Array<ArrayBuffer> {
  const module = new ModuleBuilder(WASM_MACHINE);
  module.define(
    ["i32", "i32", "i32"],
    (code, address, ...others) => void writeMemory(code, opcode, [address, ...others]),
  );
  return encodeModule(module.functions, options.shared);
}
