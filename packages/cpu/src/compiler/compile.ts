// Compiles the kernel IR to WebAssembly SIMD.
//
//   analysis/   what varies between points, what may be assumed, what a point costs
//   work/       the order in which a grid is walked, its division into units, and a launch's arguments
//   emission/   the module's functions: `run`, a row's unmasked interior and its masked edge
//   lanes/      values of four points, and arithmetic on them
//   memory/     loads, stores and atomics
//   math/       exp, log, tanh, sin, cos, pow and fmod
//   wasm/       a builder that shares, hoists and drops instructions, and the binary format

import type { KernelFeatures, KernelProgram } from "@halyard/core/plugin";
import { pointCost } from "./analysis/cost.ts";
import { blockOf } from "./analysis/statements.ts";
import { rowFunctions } from "./emission/rows.ts";
import { runFunction } from "./emission/run.ts";
import { ModuleBuilder } from "./wasm/code.ts";
import type { WasmKernel } from "./wasm-kernel.ts";
import { ArgumentLayout } from "./work/arguments.ts";
import { writeDivision } from "./work/division.ts";
import { chooseTraversal, rowsConflict, type Traversal } from "./work/traversal.ts";

/** What `compileKernel` takes. */
export const KERNEL_FEATURES: KernelFeatures = { fastCompile: true };

/** Compiles a program that has no images. `shared` says whether the memory that it will import is. */
export function compileKernel(program: KernelProgram, options: { shared: boolean }): WasmKernel {
  return compileFor(chooseTraversal(program, blockOf(program)), program, options);
}

function compileFor(traversal: Traversal, program: KernelProgram, options: { shared: boolean }): WasmKernel {
  const { forConflicts } = traversal;
  const block = blockOf(program);
  const layout = new ArgumentLayout(program);
  const costOfPoint = pointCost(block);
  const stepPoints = traversal.steps[0].rows * traversal.steps[0].columns;

  const module = new ModuleBuilder();
  module.define(["i32", "i32", "i32"], runFunction(layout, traversal, rowFunctions(block, layout, traversal)));
  return {
    bytes: module.encode(options.shared),
    argumentBytes: layout.byteLength,
    writeArguments(view, byteOffset, launch) {
      layout.write(view, byteOffset, launch);
      const units = writeDivision(view, byteOffset, traversal, launch.grid);
      return { units, cost: units * stepPoints * costOfPoint(launch.scalars) };
    },
    alternative: forConflicts && { suits: rowsConflict, compile: () => compileFor(forConflicts, program, options) },
  };
}

/** A module like a kernel's, whose `run` is that one instruction, with its three operands. */
export function compileBulkOperation(
  opcode: "memory.copy" | "memory.fill",
  options: { shared: boolean },
): Uint8Array<ArrayBuffer> {
  const module = new ModuleBuilder();
  module.define(["i32", "i32", "i32"], (code, address, ...others) => void code.write(opcode, [address, ...others]));
  return module.encode(options.shared);
}
