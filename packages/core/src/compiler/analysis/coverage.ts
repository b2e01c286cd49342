import type { IrBlock, Node } from "../../ir/nodes.ts";
import { guardOf, memoryOf } from "../../ir/walk.ts";

/** The indices of each store to a parameter that every grid point of a traced body makes. */
function certainStores(body: IrBlock, parameter: number): (readonly Node[])[] {
  return body
    .filter((statement) => statement.op === "store" || statement.op === "storePixel")
    .filter((statement) => memoryOf(statement)?.index === parameter)
    .map((statement) => (guardOf(statement) as Node).operands);
}

/** Whether stores at grid indices and constants reach every element of a parameter. False where they may not. */
export function coversAll(
  body: IrBlock,
  parameter: number,
  sizes: readonly number[],
  grid: readonly number[],
): boolean {
  // Stores that sweep the same dimensions add up: each covers the slice that its constants name.
  const slicesBySwept = new Map<string, Set<string>>();
  for (const indices of certainStores(body, parameter)) {
    const gridAxes = new Set<number>();
    let sliceCount = 1;
    const fits = indices.every((index, axis) => {
      const size = sizes[axis] as number;
      if (index.op === "constant") {
        sliceCount *= size;
        return index.value >= 0 && index.value < size;
      }
      if (index.op !== "gridIndex" || (grid[index.axis] ?? 1) < size) return false;
      return size === 1 || (!gridAxes.has(index.axis) && gridAxes.add(index.axis));
    });
    if (!fits) continue;
    const swept = indices.map(({ op }) => op).join();
    const slices = slicesBySwept.get(swept) ?? new Set();
    slicesBySwept.set(swept, slices.add(indices.map((index) => (index.op === "constant" ? index.value : "")).join()));
    if (slices.size === sliceCount) return true;
  }
  return false;
}
