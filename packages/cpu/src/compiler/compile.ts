// Compiles the kernel IR to WebAssembly SIMD.
//
//   analysis/   what varies between points, what may be assumed, what a point costs
//   work/       the order in which a grid is walked, its division into units, and a launch's arguments
//   emission/   the functions that run along a row, and their statements
//   lanes/      values of four points, and arithmetic on them
//   memory/     loads, stores and atomics
//   math/       exp, log, tanh, sin, cos, pow and fmod
//   wasm/       a builder that shares, hoists and drops instructions, and the binary format

import type { KernelFeatures, KernelProgram } from "@halyard/core/plugin";
import { pointCost } from "./analysis/cost.ts";
import { blockOf, flatten } from "./analysis/statements.ts";
import { edgeFunction, interiorFunction } from "./emission/rows.ts";
import { ModuleBuilder } from "./wasm/code.ts";
import { at } from "./wasm/graph.ts";
import type { WasmKernel } from "./wasm-kernel.ts";
import { ArgumentLayout, DIVISION } from "./work/arguments.ts";
import { walkUnits, writeDivision } from "./work/division.ts";
import { chooseTraversals, traversalIndex } from "./work/traversal.ts";

/** What `compileKernel` takes. */
export const KERNEL_FEATURES: KernelFeatures = { fastCompile: true };

/** Compiles a program that has no images. `shared` says whether the memory that it will import is. */
export function compileKernel(program: KernelProgram, options: { shared: boolean }): WasmKernel {
  const block = blockOf(program);
  const layout = new ArgumentLayout(program);
  const traversals = chooseTraversals(flatten(block), program.gridRank);
  const costOfPoint = pointCost(block);

  const module = new ModuleBuilder();
  module.define(["i32", "i32", "i32"], (code, argumentsAddress, firstUnit, endUnit) => {
    const launch = layout.reader(code, argumentsAddress);
    for (const [index, traversal] of traversals.entries()) {
      const walk = {
        traversal,
        interior: interiorFunction(block, layout, traversal),
        edge: edgeFunction(block, layout, traversal),
      };
      code.when(code.op("i32.eq", launch.division("traversal"), index), () =>
        walkUnits(code, walk, launch, [argumentsAddress, firstUnit, endUnit]),
      );
    }
    return undefined;
  });

  return {
    bytes: module.encode(options.shared),
    argumentBytes: layout.byteLength,
    writeArguments(view, byteOffset, launch) {
      const index = traversalIndex(traversals, launch.grid);
      const traversal = at(traversals, index);
      view.setInt32(byteOffset + DIVISION.traversal, index, true);
      layout.write(view, byteOffset, launch);
      const units = writeDivision(view, byteOffset, traversal, launch.grid);
      return { units, cost: units * traversal.stepRows * traversal.stepColumns * costOfPoint(launch.scalars) };
    },
  };
}

/** A module like a kernel's, whose `run` is that one instruction, with its three operands. */
export function compileBulkOperation(
  opcode: "memory.copy" | "memory.fill",
  options: { shared: boolean },
): Uint8Array<ArrayBuffer> {
  const module = new ModuleBuilder();
  module.define(["i32", "i32", "i32"], (code, ...operands) => void code.write(opcode, operands));
  return module.encode(options.shared);
}
