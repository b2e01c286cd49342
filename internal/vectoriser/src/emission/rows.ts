// The functions that run along a row. Each takes (arguments, thread, plane, row, firstColumn, endColumn). An interior
// takes whole steps for as long as it can, and gives the column where it stopped. The edge takes whatever is left.

import type { ExtendedStatement } from "@halyard/core/plugin";
import { findAssumptions } from "../analysis/assumptions.ts";
import { findDivergence } from "../analysis/divergence.ts";
import type { Code, FunctionBody, ModuleBuilder, PhasedBody } from "../ir/code.ts";
import type { Node, NodeType, Scope } from "../ir/graph.ts";
import { sum } from "../ir/scalars.ts";
import { fromScalar, type Lanes, laneNumbers, splat } from "../lanes/lanes.ts";
import { fromLinear } from "../lanes/linear.ts";
import { times } from "../lists.ts";
import type { ArgumentReader } from "../machine.ts";
import { finish, type Phases } from "../phases.ts";
import type { StepShape, Traversal } from "../work/traversal.ts";
import { Speculation } from "./speculation.ts";
import { StatementEmitter } from "./statements.ts";
import { walkInStripes, walkStraight } from "./walks.ts";

/** From the first parameter of `run` to the launch's arguments. */
export type ReadArguments = (code: Code, argumentsAddress: Node) => ArgumentReader;

/** Each by its index in the module. */
export interface RowFunctions {
  /** One for each of the traversal's steps, or none. */
  readonly interiors: readonly (StepShape & { readonly index: number })[];
  readonly edge: number;
}

export interface Kernel {
  readonly block: readonly ExtendedStatement[];
  readonly readArguments: ReadArguments;
  readonly traversal: Traversal;
}

/** `addressType` is that of the first parameter. */
export function* defineRowFunctions(
  module: ModuleBuilder,
  kernel: Kernel,
  addressType: NodeType,
): Phases<RowFunctions> {
  const { steps, workgroupSize, isCompact } = kernel.traversal;
  const parameters = [addressType, ...times(5, () => "i32" as const)];
  if (workgroupSize === undefined) {
    const interior = (step: StepShape) => ({
      ...step,
      index: module.define(parameters, interiorFunction(kernel, step), `interior ${step.rows}x${step.columns}`),
    });
    return {
      interiors: isCompact ? [] : steps.map(interior),
      edge: yield* module.defineInPhases(parameters, edgeFunction(kernel), "edge"),
    };
  }
  const taking = (count: number) =>
    module.define(parameters, workgroupFunction(kernel, workgroupSize, count), `workgroups ${count}`);
  const together = steps.filter(({ columns }) => columns > 1);
  return { interiors: together.map((step) => ({ ...step, index: taking(step.columns) })), edge: taking(1) };
}

/** A vector's index along each axis of the grid. `columns` is the first lane's column, and the step to the next lane's. */
function positionOf(code: Code, traversal: Traversal, plane: Node, row: Node, [base, stride]: [Node, number]): Lanes[] {
  return times(3, (axis) =>
    axis === traversal.columnAxis
      ? fromLinear(code, "int32", { base, stride: code.i32(stride) })
      : fromScalar(code, "int32", axis === traversal.rowAxis ? row : plane),
  );
}

/** Where each `part` of `whole` starts, down and then across. */
function cornersOf(whole: StepShape, part: StepShape): [row: number, column: number][] {
  const down = whole.rows / part.rows;
  return times((down * whole.columns) / part.columns, (index) => [
    (index % down) * part.rows,
    Math.floor(index / down) * part.columns,
  ]);
}

/** Uses no masks, and stops where its assumptions fail. */
function interiorFunction({ block, readArguments, traversal }: Kernel, shape: StepShape): FunctionBody {
  const { rows, columns, turn = shape } = shape;
  const { columnAxis, rowAxis } = traversal;
  const divergence = findDivergence(block, rows > 1 ? [columnAxis, rowAxis] : [columnAxis]);
  const assumptions = findAssumptions(block, divergence);
  const neverGivesUp = assumptions.guards.size + assumptions.clamps.size === 0;
  return (code, argumentsAddress, _thread, plane, row, firstColumn, endColumn) => {
    const launch = readArguments(code, argumentsAddress);
    function step(column: Node, exit?: Scope): void {
      const speculation = exit && new Speculation(code, assumptions, exit);
      const emitters = cornersOf(shape, turn).map(([top, left]) => {
        const positions = cornersOf(turn, { rows: 1, columns: code.lanes }).map(([down, across]) =>
          positionOf(code, traversal, plane, sum(code, row, top + down), [sum(code, column, left + across), 1]),
        );
        return new StatementEmitter({ code, launch, divergence, positions, speculation });
      });
      for (const emitter of emitters) finish(emitter.emit(assumptions.positional, undefined));
      for (const emitter of emitters) finish(emitter.emit(block, undefined));
    }

    const stretch = { firstColumn, endColumn, stepColumns: columns };
    return traversal.streams && neverGivesUp
      ? walkInStripes(code, stretch, launch.division("columns"), step)
      : walkStraight(code, stretch, step);
  };
}

/** Takes any columns of one row, a vector at a time under a mask, and assumes nothing. */
function edgeFunction({ block, readArguments, traversal }: Kernel): PhasedBody {
  const divergence = findDivergence(block, [traversal.columnAxis]);
  return function* (code, argumentsAddress, _thread, plane, row, firstColumn, endColumn) {
    yield;
    const launch = readArguments(code, argumentsAddress);
    const next = code.variable(firstColumn);
    yield* code.loopInPhases(function* (exit) {
      const column = code.get(next);
      const left = code.op("i32.sub", endColumn, column);
      code.exitIf(exit, code.op("i32.le_s", left, 0));
      const mask = code.op("i32v.gt_s", splat(code, left), laneNumbers(code));
      const positions = [positionOf(code, traversal, plane, row, [column, 1])];
      yield* new StatementEmitter({ code, launch, divergence, positions }).emit(block, [mask]);
      code.set(next, sum(code, column, code.lanes));
    });
    return undefined;
  };
}

/** Takes `count` whole workgroups at a time, each as a few vectors that go through the statements together. */
function workgroupFunction({ block, readArguments, traversal }: Kernel, size: number, count: number): FunctionBody {
  const divergence = findDivergence(block, count > 1 ? [traversal.columnAxis] : []);
  return (code, argumentsAddress, thread, plane, row, firstColumn, endColumn) => {
    const launch = readArguments(code, argumentsAddress);
    const vectors = size / code.lanes;
    return walkStraight(code, { firstColumn, endColumn, stepColumns: count }, (column) => {
      const positions = times(count * vectors, (group) =>
        positionOf(code, traversal, plane, row, [sum(code, column, Math.floor(group / vectors)), 0]),
      );
      const workgroup = { size, thread };
      finish(new StatementEmitter({ code, launch, divergence, positions, workgroup }).emit(block, undefined));
    });
  };
}
