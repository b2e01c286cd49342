// How a kernel walks its grid. Whatever the rank, the grid is seen as planes of rows of columns.

import type { IrStatement } from "@halyard/core/plugin";
import { straightCost } from "../analysis/cost.ts";
import { isAccess } from "../analysis/statements.ts";
import { stridesAlong } from "../analysis/strides.ts";
import { LANE_COUNT } from "../lanes/lanes.ts";

export interface Traversal {
  /** The axis that the lanes of a vector lie along. */
  readonly columnAxis: number;
  /** This, and `planeAxis`, may be past the grid's rank, and then have size 1. */
  readonly rowAxis: number;
  readonly planeAxis: number;
  /** The points that the interior takes at once: one unit of work. */
  readonly stepRows: number;
  readonly stepColumns: number;
  /** The most steps that a tile has down and across. A tile is finished before the next is begun. */
  readonly tileHeight: number;
  readonly tileWidth: number;
}

/** An access that moves by up to this many elements from column to column uses whole cache lines. */
const DENSE_STRIDE = 4;

/** How many vectors to interleave: enough to hide latencies, and few enough to stay in registers. */
function groupCount(statements: readonly IrStatement[]): number {
  const cost = straightCost(statements);
  return cost < 8 ? 4 : cost < 200 ? 2 : 1;
}

function traversal(columnAxis: number, rowAxis: number, shape: Omit<Traversal, `${string}Axis`>): Traversal {
  return { columnAxis, rowAxis, planeAxis: 3 - columnAxis - rowAxis, ...shape };
}

/** The usual traversal, and for a grid of several axes one for when the last is too short to fill vectors. */
export function chooseTraversals(statements: readonly IrStatement[], gridRank: number): Traversal[] {
  const last = gridRank - 1;
  const groups = groupCount(statements);
  const byRows = { stepRows: 1, stepColumns: groups * LANE_COUNT, tileHeight: 1, tileWidth: Infinity };
  if (gridRank === 1) return [traversal(0, 1, byRows)];

  const indices = statements.filter(isAccess).map(({ operands: [index] }) => index);
  const strideAcross = stridesAlong(statements, last);
  const sparse = indices.filter((index) => !(Math.abs(strideAcross(index)) <= DENSE_STRIDE));
  // An access that jumps from column to column but is consecutive along another axis wants square steps and tiles.
  const denseAxis = [last - 1, last - 2].find(
    (axis) => axis >= 0 && sparse.map(stridesAlong(statements, axis)).includes(1),
  );
  const byTiles = {
    stepRows: 4,
    stepColumns: LANE_COUNT,
    tileHeight: 16,
    tileWidth: 16,
  };
  return [
    denseAxis !== undefined && groups > 1 ? traversal(last, denseAxis, byTiles) : traversal(last, last - 1, byRows),
    traversal(last - 1, last, { stepRows: 1, stepColumns: LANE_COUNT, tileHeight: Infinity, tileWidth: 64 }),
  ];
}

/** Which of `chooseTraversals`' results suits a grid. */
export function traversalIndex(traversals: readonly Traversal[], grid: readonly number[]): number {
  const width = grid[grid.length - 1] as number;
  const height = grid[grid.length - 2] ?? 1;
  return width < (traversals[0] as Traversal).stepColumns && height > width ? 1 : 0;
}
