// The function that a module exports. It finds the points of a range of units, and hands them to the rows' functions.

import type { Code, FunctionBody, Operand } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import { lesser, product, sum } from "../ir/scalars.ts";
import { at } from "../lists.ts";
import type { Traversal } from "../work/traversal.ts";
import type { ReadArguments, RowFunctions } from "./rows.ts";

type Range = [first: Node, end: Node];

/**
 * Units that are neighbours in a row go to the first interior in one call, and a step that one function gives up on
 * goes to the next. An engine can swap in optimised code only at a call, which is why rows are calls.
 */
export function runFunction(
  readArguments: ReadArguments,
  { steps: [step] }: Traversal,
  { interiors, edge }: RowFunctions,
): FunctionBody {
  return (code, argumentsAddress, firstUnit, endUnit, thread) => {
    const { division } = readArguments(code, argumentsAddress);
    const [tileHeight, tileWidth] = [division("tileHeight"), division("tileWidth")];
    const minus = (left: Node, right: Node) => code.op("i32.sub", left, right);

    /** Runs at most as many rows as `interiors[level]` takes. Past the last interior, that is one row, for the edge. */
    function runRows(level: number, plane: Node, [firstRow, endRow]: Range, [firstColumn, endColumn]: Range): void {
      if (level === interiors.length) {
        code.call(edge, argumentsAddress, thread, plane, firstRow, firstColumn, endColumn);
        return;
      }
      const { rows, columns, index } = at(interiors, level);
      countUp(code, firstColumn, endColumn, (column) => {
        const [from, to] = [code.variable(column), code.variable(endColumn)];
        const isTall = code.op("i32.eq", minus(endRow, firstRow), rows);
        const isWide = code.op("i32.ge_u", minus(endColumn, column), columns);
        code.when(code.op("i32.and", isTall, isWide), () => {
          code.set(from, code.call(index, argumentsAddress, thread, plane, firstRow, column, endColumn));
          code.set(to, lesser(code, sum(code, code.get(from), columns), endColumn));
        });
        const leftOver: Range = [code.get(from), code.get(to)];
        code.when(code.op("i32.lt_u", ...leftOver), () =>
          countUp(code, firstRow, endRow, (row) => {
            const nextRow = lesser(code, sum(code, row, interiors[level + 1]?.rows ?? 1), endRow);
            runRows(level + 1, plane, [row, nextRow], leftOver);
            return nextRow;
          }),
        );
        return leftOver[1];
      });
    }

    const pointsOf = (firstStep: Node, steps: Operand, stepSize: number, size: Node): Range => [
      product(code, firstStep, stepSize),
      lesser(code, product(code, sum(code, firstStep, steps), stepSize), size),
    ];

    const nextUnit = code.variable(firstUnit);
    code.loop((exit) => {
      code.exitIf(exit, code.op("i32.ge_u", code.get(nextUnit), endUnit));
      let plane = code.get(nextUnit);
      const digit = (base: Node) => {
        const whole = plane;
        plane = code.op("i32.div_u", whole, base);
        return minus(whole, product(code, plane, base));
      };
      const nextAcross = code.variable(digit(tileWidth));
      const firstDown = digit(tileHeight);
      const tileLeft = product(code, digit(division("tilesAcross")), tileWidth);
      const tileTop = product(code, digit(division("tilesDown")), tileHeight);
      countUp(code, firstDown, tileHeight, (down) => {
        const [unit, across] = [code.get(nextUnit), code.get(nextAcross)];
        code.exitIf(exit, code.op("i32.eq", unit, endUnit));
        const steps = lesser(code, minus(tileWidth, across), minus(endUnit, unit));
        const rows = pointsOf(sum(code, tileTop, down), 1, step.rows, division("rows"));
        runRows(0, plane, rows, pointsOf(sum(code, tileLeft, across), steps, step.columns, division("columns")));
        code.set(nextUnit, sum(code, unit, steps));
        code.set(nextAcross, code.i32(0));
        return sum(code, down, 1);
      });
    });
    return undefined;
  };
}

/** Runs `body` with a counter that starts at `first`, while that is below `end`. `body` gives its next value. */
function countUp(code: Code, first: Node, end: Node, body: (value: Node) => Node): void {
  const counter = code.variable(first);
  code.loop((exit) => {
    const value = code.get(counter);
    code.exitIf(exit, code.op("i32.ge_u", value, end));
    code.set(counter, body(value));
  });
}
