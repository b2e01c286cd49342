// How a kernel walks its grid. Whatever the rank, the grid is seen as planes of rows of columns.

import { dtypeInfo } from "@halyard/core";
import type { IrStatement, IrValue, KernelProgram } from "@halyard/core/plugin";
import { straightCost } from "../analysis/cost.ts";
import { findDivergence } from "../analysis/divergence.ts";
import { flatten, isAccess } from "../analysis/statements.ts";
import { separableValues, stridesAlong } from "../analysis/strides.ts";
import { LANE_COUNT } from "../lanes/lanes.ts";

/** The points that are computed at once. */
export interface StepShape {
  readonly rows: number;
  readonly columns: number;
  /** Where given, it runs in parts of this shape, down and then across, which takes fewer registers. */
  readonly turn?: StepShape;
}

/** One group of lanes. */
export const VECTOR: StepShape = { rows: 1, columns: LANE_COUNT };

export interface Traversal {
  /** The axis that the lanes of a vector lie along. */
  readonly columnAxis: number;
  /** This, and `planeAxis`, may be past the grid's rank, and then have size 1. */
  readonly rowAxis: number;
  readonly planeAxis: number;
  /** The step that is a unit of work, then ever lower ones for the rows that are left over. The last has one row. */
  readonly steps: readonly [StepShape, ...StepShape[]];
  /** The most steps that a tile has down and across. A tile is finished before the next is begun. */
  readonly tileHeight: number;
  readonly tileWidth: number;
  /** Whether it is one run through a few arrays, whose time goes in waiting for memory. */
  readonly streams?: boolean;
  /** Another for the grids that `rowsConflict` names. It takes twice the code, so is compiled only when one comes. */
  readonly forConflicts?: Traversal;
}

/** An access that moves by up to this many elements from column to column uses whole cache lines. */
const DENSE_STRIDE = 4;

/** Rows of a multiple of this many words lie in four or fewer sets of a first-level cache. */
const CONFLICTING_COLUMNS = 256;
/** A launch of fewer points would take thousands of runs to repay a second compilation. */
const MANY_POINTS = 2 ** 18;

// Interleaved vectors hide each other's latency, but multiply the code. These bound a point's cost, in nanoseconds.
const TRIVIAL_POINT = 3;
const LIGHT_POINT = 12;
const MEDIUM_POINT = 50;
const HEAVY_POINT = 200;

/** More arrays than this keep the memory busy as it is. */
const FEW_ACCESSES = 3;
/** With this many gathers, vectors that run together no longer fit in the registers. */
const MANY_GATHERS = 4;

function along(
  columnAxis: number,
  rowAxis: number,
  rows: number,
  vectors: number,
  [tileHeight, tileWidth] = [Infinity, Infinity],
): Traversal {
  const columns = vectors * LANE_COUNT;
  const steps: Traversal["steps"] =
    rows > 1
      ? [
          { rows, columns },
          { rows: 1, columns },
        ]
      : [{ rows, columns }];
  return { columnAxis, rowAxis, planeAxis: 3 - columnAxis - rowAxis, steps, tileHeight, tileWidth };
}

/** Rows lie along the last axis and are taken one at a time, unless the kernel shows a reason for another way. */
export function chooseTraversal({ gridRank, shortAxisSize }: KernelProgram, block: readonly IrStatement[]): Traversal {
  const last = gridRank - 1;
  const statements = flatten(block);
  const cost = straightCost(statements);
  const loops = statements.some(({ op }) => op === "loop");
  const strideAcross = stridesAlong(statements, last);
  const jumps = (index: IrValue) => !(Math.abs(strideAcross(index)) <= DENSE_STRIDE);
  // In a loop, each lane of a jumping access keeps a cache line busy, and a set of the cache holds only eight.
  const crowdsCache = statements.some(
    (statement) => statement.op === "loop" && indicesOf(flatten(statement.body)).some(jumps),
  );
  const vectors = cost < LIGHT_POINT && !crowdsCache ? 4 : cost < HEAVY_POINT ? 2 : 1;
  if (gridRank === 1) {
    const indices = indicesOf(statements);
    const streams = !loops && cost < TRIVIAL_POINT && indices.length <= FEW_ACCESSES && !indices.some(jumps);
    return { ...along(0, 1, 1, vectors), streams };
  }

  // A last axis such as a pixel's channels cannot fill a vector. Taken whole in one step, its stores can be merged.
  if (shortAxisSize !== undefined) {
    const rows = shortAxisSize <= 4 && vectors > 1 ? shortAxisSize : 1;
    return along(last - 1, last, rows, rows > 1 ? 1 : vectors, [Infinity, 64]);
  }
  if (vectors === 1) return along(last, last - 1, 1, 1);

  const jumping = indicesOf(statements).filter(jumps);
  const denseAxis = [last - 1, last - 2].find(
    (axis) => axis >= 0 && jumping.map(stridesAlong(statements, axis)).includes(1),
  );
  if (denseAxis !== undefined) return transposing(last, denseAxis, statements, cost);

  // The rows of a step share what depends on the column alone, such as the lanes' offsets in an interpolating gather.
  const byRow = findDivergence(block, [last - 1]).varying;
  const byColumn = findDivergence(block, [last]).varying;
  const separable = separableValues(statements, byRow, byColumn);
  const gathers = jumping.filter((index) => byRow.has(index) && separable.has(index));
  if (gathers.length >= MANY_GATHERS && !loops) {
    const traversal = along(last, last - 1, 4, cost < MEDIUM_POINT ? 2 : 1);
    const [step, ...rest] = traversal.steps;
    return { ...traversal, steps: [{ ...step, turn: VECTOR }, ...rest] };
  }
  const sharable = straightCost(statements.filter((statement) => byColumn.has(statement) && !byRow.has(statement)));
  return sharable > cost / 5 ? along(last, last - 1, 4, vectors / 2) : along(last, last - 1, 1, vectors);
}

/**
 * A transposing access wants tiles. Rows a power of two apart evict each other from the cache, so where the code stays
 * small, a step is as tall as a cache line is long.
 */
function transposing(columnAxis: number, rowAxis: number, statements: readonly IrStatement[], cost: number): Traversal {
  const traversal = along(columnAxis, rowAxis, 4, 1, [8, 64]);
  if (cost >= TRIVIAL_POINT) return traversal;
  const tall: Traversal = { ...traversal, steps: [{ rows: 16, columns: LANE_COUNT }, ...traversal.steps] };
  if (statements.filter(isAccess).some(({ array }) => dtypeInfo(array.dtype).bytes === 8)) return tall;
  // Where its own rows evict each other, a step fetches each of their lines again, and a wider one half as often.
  const columns = 2 * LANE_COUNT;
  const steps = [{ rows: 16, columns, turn: { rows: LANE_COUNT, columns } }, ...traversal.steps] as const;
  return { ...tall, forConflicts: { ...tall, steps, tileWidth: tall.tileWidth / 2 } };
}

/** Whether a grid is large, and the rows of a contiguous array of its shape would evict each other from the cache. */
export function rowsConflict(grid: readonly number[]): boolean {
  const columns = grid.at(-1) as number;
  return columns % CONFLICTING_COLUMNS === 0 && grid.reduce((points, size) => points * size) >= MANY_POINTS;
}

function indicesOf(statements: readonly IrStatement[]): IrValue[] {
  return statements.filter(isAccess).map(({ operands: [index] }) => index);
}
