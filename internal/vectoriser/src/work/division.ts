// Divides a grid into units of work. A unit is one step. Units are numbered across a tile, then down it, then by tiles
// across, tiles down, and planes.

import type { Traversal } from "./traversal.ts";

/** The int32 values that tell the generated code how a grid divides. Tiles are measured in steps. */
export const DIVISION_FIELDS = ["rows", "columns", "tileHeight", "tileWidth", "tilesDown", "tilesAcross"] as const;

export type DivisionField = (typeof DIVISION_FIELDS)[number];

/** Gives `write` each field by its position, and returns the number of units. */
export function divideGrid(
  traversal: Traversal,
  grid: readonly number[],
  write: (position: number, value: number) => void,
): number {
  const sizeOf = (axis: number) => (axis < grid.length ? (grid[axis] as number) : 1);
  const rows = sizeOf(traversal.rowAxis);
  const columns = sizeOf(traversal.columnAxis);
  const stepsDown = Math.ceil(rows / traversal.steps[0].rows);
  const stepsAcross = Math.ceil(columns / traversal.steps[0].columns);
  const tileHeight = Math.min(stepsDown, traversal.tileHeight);
  const tileWidth = Math.min(stepsAcross, traversal.tileWidth);
  const tilesDown = Math.ceil(stepsDown / tileHeight);
  const tilesAcross = Math.ceil(stepsAcross / tileWidth);
  write(0, rows);
  write(1, columns);
  write(2, tileHeight);
  write(3, tileWidth);
  write(4, tilesDown);
  write(5, tilesAcross);
  return sizeOf(traversal.planeAxis) * tilesDown * tilesAcross * tileHeight * tileWidth;
}
