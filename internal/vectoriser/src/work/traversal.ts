// How a kernel walks its grid, as a value. Whatever the rank, the grid is seen as planes of rows of columns.

/** The points that are computed at once. */
export interface StepShape {
  readonly rows: number;
  readonly columns: number;
  /** Where given, it runs in parts of this shape, down and then across, which takes fewer registers. */
  readonly turn?: StepShape;
}

export interface Traversal {
  /** The axis that the lanes of a vector lie along, unless they lie along a workgroup. */
  readonly columnAxis: number;
  /** This, and `planeAxis`, may be past the grid's rank, and then have size 1. */
  readonly rowAxis: number;
  readonly planeAxis: number;
  /** The step that is a unit of work, then ever lower ones for the rows that are left over. The last has one row. */
  readonly steps: readonly [StepShape, ...StepShape[]];
  /** The most steps that a tile has down and across. A tile is finished before the next is begun. */
  readonly tileHeight: number;
  readonly tileWidth: number;
  /** Where given, each point is a workgroup, whose invocations fill whole vectors. */
  readonly workgroupSize?: number;
  /** Whether it is one run through a few arrays, whose time goes in waiting for memory. */
  readonly streams?: boolean;
  /** Whether the kernel's code appears only once, under a mask, as it is too long to have an unmasked copy too. */
  readonly isCompact?: boolean;
  /** Another for the grids that it `suits`. It takes twice the code, so is compiled only when one comes. */
  readonly alternative?: { readonly traversal: Traversal; suits(grid: readonly number[]): boolean };
}

/** Untiled, in steps of one shape, and of single rows for what is left over. */
export function along(columnAxis: number, rowAxis: number, step: StepShape): Traversal {
  return {
    columnAxis,
    rowAxis,
    planeAxis: 3 - columnAxis - rowAxis,
    steps: step.rows > 1 ? [step, { rows: 1, columns: step.columns }] : [step],
    tileHeight: Infinity,
    tileWidth: Infinity,
  };
}
