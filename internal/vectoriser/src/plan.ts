// Everything about one kernel that comes before its code: how it walks the grid, and what that costs.

import type { ExtendedProgram } from "@halyard/core/plugin";
import { pointCost } from "./analysis/cost.ts";
import { blockOf, flatten } from "./analysis/statements.ts";
import { defineRowFunctions, type ReadArguments } from "./emission/rows.ts";
import { runFunction } from "./emission/run.ts";
import type { ModuleBuilder } from "./ir/code.ts";
import type { NodeType } from "./ir/graph.ts";
import type { MachineDescription } from "./machine.ts";
import type { Phases } from "./phases.ts";
import { chooseTraversal } from "./work/choose-traversal.ts";
import { divideGrid } from "./work/division.ts";
import type { Traversal } from "./work/traversal.ts";

export interface VectorPlan {
  readonly traversal: Traversal;
  /**
   * Adds the kernel's functions. The last is `run(arguments, firstUnit, endUnit, threadIndex)`, which does those units of
   * one launch. Its `arguments` are of `addressType`.
   */
  define(module: ModuleBuilder, addressType: NodeType, readArguments: ReadArguments): Phases;
  /** Gives `write` each of `DIVISION_FIELDS` by its position, and returns the number of units. */
  divide(grid: readonly number[], write: (position: number, value: number) => void): number;
  /** An upper bound on a unit's time, in about nanoseconds; Infinity where a loop has no known bound. */
  unitCost(scalars: readonly (number | bigint)[]): number;
  /** Another plan, which gives the same results, and is faster for the grids that it `suits`. */
  readonly alternative: { suits(grid: readonly number[]): boolean; plan(): VectorPlan } | undefined;
}

/** Plans a program that has no images. */
export function planKernel(program: ExtendedProgram, machine: MachineDescription): VectorPlan {
  const block = blockOf(program);
  const costOfPoint = pointCost(block);
  function planFor(traversal: Traversal): VectorPlan {
    const { steps, workgroupSize = 1, alternative } = traversal;
    const invocations = steps[0].rows * steps[0].columns * workgroupSize;
    return {
      traversal,
      *define(module, addressType, readArguments) {
        const rows = yield* defineRowFunctions(module, { block, readArguments, traversal }, addressType);
        module.define([addressType, "i32", "i32", "i32"], runFunction(readArguments, traversal, rows), "run");
      },
      divide: (grid, write) => divideGrid(traversal, grid, write),
      unitCost: (scalars) => invocations * costOfPoint(scalars),
      alternative: alternative && { suits: alternative.suits, plan: () => planFor(alternative.traversal) },
    };
  }
  return planFor(chooseTraversal({ program, block, statements: flatten(block), machine }));
}
