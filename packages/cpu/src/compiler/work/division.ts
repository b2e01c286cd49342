// Divides a grid into units, on the host, and finds each unit's points again, in the module. A unit is one step. Units
// are numbered across a tile, then down it, then by tiles across, tiles down, and planes.

import type { Code, FunctionBody } from "../wasm/code.ts";
import type { Local, Node } from "../wasm/graph.ts";
import { lesser, product, sum } from "../wasm/scalars.ts";
import { type ArgumentReader, DIVISION } from "./arguments.ts";
import type { Traversal } from "./traversal.ts";

/** Writes the division of `grid`, and gives the number of units. */
export function writeDivision(
  view: DataView,
  byteOffset: number,
  traversal: Traversal,
  grid: readonly number[],
): number {
  const sizeOf = (axis: number) => (axis < grid.length ? (grid[axis] as number) : 1);
  const rows = sizeOf(traversal.rowAxis);
  const columns = sizeOf(traversal.columnAxis);
  const stepsDown = Math.ceil(rows / traversal.stepRows);
  const stepsAcross = Math.ceil(columns / traversal.stepColumns);
  const tileHeight = Math.min(stepsDown, traversal.tileHeight);
  const tileWidth = Math.min(stepsAcross, traversal.tileWidth);
  const tilesDown = Math.ceil(stepsDown / tileHeight);
  const tilesAcross = Math.ceil(stepsAcross / tileWidth);
  view.setInt32(byteOffset + DIVISION.rows, rows, true);
  view.setInt32(byteOffset + DIVISION.columns, columns, true);
  view.setInt32(byteOffset + DIVISION.tileHeight, tileHeight, true);
  view.setInt32(byteOffset + DIVISION.tileWidth, tileWidth, true);
  view.setInt32(byteOffset + DIVISION.tilesDown, tilesDown, true);
  view.setInt32(byteOffset + DIVISION.tilesAcross, tilesAcross, true);
  return sizeOf(traversal.planeAxis) * tilesDown * tilesAcross * tileHeight * tileWidth;
}

/** A traversal, and the functions that run along its rows. */
export interface Walk {
  readonly traversal: Traversal;
  readonly interior: FunctionBody;
  readonly edge: FunctionBody;
}

/**
 * Emits the loop over a range of units. Those that are neighbours in a row go to `interior` in one call, and each step
 * that it gives up on goes to `edge`. An engine can swap in optimised code only at a call, so rows are calls.
 */
export function walkUnits(
  code: Code,
  walk: Walk,
  launch: ArgumentReader,
  [argumentsAddress, firstUnit, endUnit]: [Node, Node, Node],
): void {
  const { stepRows, stepColumns } = walk.traversal;
  const minus = (left: Node, right: Node) => code.op("i32.sub", left, right);
  const [tileHeight, tileWidth] = [launch.division("tileHeight"), launch.division("tileWidth")];
  const nextUnit = code.variable(firstUnit);
  countUp(code, nextUnit, endUnit, (unit) => {
    let plane = unit;
    const digit = (base: Node) => {
      const whole = plane;
      plane = code.op("i32.div_u", whole, base);
      return minus(whole, product(code, plane, base));
    };
    const [across, down] = [digit(tileWidth), digit(tileHeight)];
    const stepAcross = sum(code, across, product(code, digit(launch.division("tilesAcross")), tileWidth));
    const stepDown = sum(code, down, product(code, digit(launch.division("tilesDown")), tileHeight));
    const steps = lesser(code, minus(tileWidth, across), minus(endUnit, unit));
    const firstRow = product(code, stepDown, stepRows);
    const endRow = lesser(code, sum(code, firstRow, stepRows), launch.division("rows"));
    const endColumn = lesser(
      code,
      product(code, sum(code, stepAcross, steps), stepColumns),
      launch.division("columns"),
    );

    const nextColumn = code.variable(product(code, stepAcross, stepColumns));
    countUp(code, nextColumn, endColumn, (column) => {
      code.when(code.op("i32.eq", minus(endRow, firstRow), stepRows), () =>
        code.set(nextColumn, code.call(walk.interior, "i32", argumentsAddress, plane, firstRow, column, endColumn)),
      );
      const stopped = code.get(nextColumn);
      const resumed = lesser(code, sum(code, stopped, stepColumns), endColumn);
      code.when(code.op("i32.lt_u", stopped, endColumn), () =>
        countUp(code, code.variable(firstRow), endRow, (row) => {
          code.call(walk.edge, undefined, argumentsAddress, plane, row, stopped, resumed);
          return sum(code, row, 1);
        }),
      );
      return resumed;
    });
    return sum(code, unit, steps);
  });
}

/** Runs `body` while `counter` is below `end`. It gives the counter's next value. */
function countUp(code: Code, counter: Local, end: Node, body: (value: Node) => Node): void {
  code.loop((exit) => {
    const value = code.get(counter);
    code.exitIf(exit, code.op("i32.ge_u", value, end));
    code.set(counter, body(value));
  });
}
