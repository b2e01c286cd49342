// Divides a grid into units of work. A unit is one step. Units are numbered across a tile, then down it, then by tiles
// across, tiles down, and planes.

import { DIVISION } from "./arguments.ts";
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
  const stepsDown = Math.ceil(rows / traversal.steps[0].rows);
  const stepsAcross = Math.ceil(columns / traversal.steps[0].columns);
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
