// The functions that run along a row. Each takes (arguments, plane, row, firstColumn, endColumn).

import type { IrStatement } from "@halyard/core/plugin";
import { findAssumptions } from "../analysis/assumptions.ts";
import { findDivergence } from "../analysis/divergence.ts";
import { fromLinear, fromScalar, LANE_COUNT, type Lanes, splat } from "../lanes/lanes.ts";
import { times } from "../lists.ts";
import type { Code, FunctionBody } from "../wasm/code.ts";
import type { Node, Scope } from "../wasm/graph.ts";
import { sum } from "../wasm/scalars.ts";
import type { ArgumentLayout } from "../work/arguments.ts";
import { type StepShape, type Traversal, VECTOR } from "../work/traversal.ts";
import { Speculation } from "./speculation.ts";
import { StatementEmitter } from "./statements.ts";
import { walkInStripes, walkStraight } from "./walks.ts";

export interface RowFunctions {
  /** One for each of the traversal's steps. */
  readonly interiors: readonly (StepShape & { readonly body: FunctionBody })[];
  readonly edge: FunctionBody;
}

export function rowFunctions(
  block: readonly IrStatement[],
  layout: ArgumentLayout,
  traversal: Traversal,
): RowFunctions {
  return {
    interiors: traversal.steps.map((step) => ({ ...step, body: interiorFunction(block, layout, traversal, step) })),
    edge: edgeFunction(block, layout, traversal),
  };
}

function positionOf(code: Code, { columnAxis, rowAxis }: Traversal, plane: Node, row: Node, column: Node): Lanes[] {
  return times(3, (axis) =>
    axis === columnAxis
      ? fromLinear(code, "int32", { base: column, stride: code.i32(1) })
      : fromScalar(code, "int32", axis === rowAxis ? row : plane),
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

/** Takes whole steps for as long as its assumptions hold, without masks, and gives the column where it stopped. */
function interiorFunction(
  block: readonly IrStatement[],
  layout: ArgumentLayout,
  traversal: Traversal,
  shape: StepShape,
): FunctionBody {
  const { rows, columns, turn = shape } = shape;
  const { columnAxis, rowAxis } = traversal;
  const divergence = findDivergence(block, rows > 1 ? [columnAxis, rowAxis] : [columnAxis]);
  const assumptions = findAssumptions(block, divergence);
  const neverGivesUp = assumptions.guards.size + assumptions.clamps.size === 0;
  return (code, argumentsAddress, plane, row, firstColumn, endColumn) => {
    const launch = layout.reader(code, argumentsAddress);
    function step(column: Node, exit?: Scope): void {
      const speculation = exit && new Speculation(code, assumptions, exit);
      const emitters = cornersOf(shape, turn).map(([top, left]) => {
        const positions = cornersOf(turn, VECTOR).map(([down, across]) =>
          positionOf(code, traversal, plane, sum(code, row, top + down), sum(code, column, left + across)),
        );
        return new StatementEmitter({ code, launch, divergence, positions, speculation });
      });
      for (const emitter of emitters) emitter.emit(assumptions.positional, undefined);
      for (const emitter of emitters) emitter.emit(block, undefined);
    }

    const stretch = { firstColumn, endColumn, stepColumns: columns };
    return traversal.streams && neverGivesUp
      ? walkInStripes(code, stretch, launch.division("columns"), step)
      : walkStraight(code, stretch, step);
  };
}

/** Takes any columns of one row, four at a time under a mask, and assumes nothing. */
function edgeFunction(block: readonly IrStatement[], layout: ArgumentLayout, traversal: Traversal): FunctionBody {
  const divergence = findDivergence(block, [traversal.columnAxis]);
  return (code, argumentsAddress, plane, row, firstColumn, endColumn) => {
    const next = code.variable(firstColumn);
    code.loop((exit) => {
      const column = code.get(next);
      const left = code.op("i32.sub", endColumn, column);
      code.exitIf(exit, code.op("i32.le_s", left, 0));
      const mask = code.op("i32x4.gt_s", splat(code, left), code.v128(Int32Array.of(0, 1, 2, 3)));
      const positions = [positionOf(code, traversal, plane, row, column)];
      new StatementEmitter({ code, launch: layout.reader(code, argumentsAddress), divergence, positions }).emit(block, [
        mask,
      ]);
      code.set(next, sum(code, column, LANE_COUNT));
    });
    return undefined;
  };
}
