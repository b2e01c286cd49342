import type { BoundLaunch } from "../launchable.ts";
import type { RecordedMemory } from "./recorded.ts";

/** Whether stores at grid indices and constants reach every element. False where they may not. */
export function coversAll({ dimensions, certainStores }: RecordedMemory, launch: BoundLaunch): boolean {
  const sizes = dimensions.map(({ size }) => size.read(launch) as number);
  // Stores that sweep the same dimensions add up: each covers the slice that its constants name.
  const slicesBySwept = new Map<string, Set<string>>();
  for (const indices of certainStores) {
    const gridAxes = new Set<number>();
    let sliceCount = 1;
    const fits = indices.every((index, axis) => {
      const size = sizes[axis] as number;
      if (index.op === "constant") {
        sliceCount *= size;
        return index.value >= 0 && index.value < size;
      }
      if (index.op !== "gridIndex" || (launch.grid[index.axis] ?? 1) < size) return false;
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
