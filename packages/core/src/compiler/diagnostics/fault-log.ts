// The array through which one wrong access of a launch reaches the host. Its first word is 0 if there was none. Then
// come the number of the access, the grid point, the indices and, for a race, the point that stores.

import { show } from "../../base/checks.ts";
import { type ArrayLayout, MAX_RANK } from "../../base/layout.ts";
import type { Emitter } from "../../ir/emitter.ts";
import type { Node } from "../../ir/nodes.ts";
import type { ArraySlot } from "../../ir/program.ts";
import type { BoundLaunch, ImageLayout } from "../launchable.ts";

/** A grid has no more axes than a tensor may. */
export const FAULT_LOG_LENGTH = 3 + 2 * MAX_RANK;

/** The log, until it has been given its place among the parameters. */
export const FAULT_LOG: ArraySlot = { kind: "array", index: -1, name: "fault", dtype: "int32", writable: true };

/** An access that is checked. */
export interface Site {
  readonly verb: "loads" | "stores to" | "updates";
  readonly name: string;
  readonly rank: number;
  /** The position of its parameter, or else the shape of the scratch array or table. */
  readonly memory: number | readonly number[];
  /** For a check for a race: the output that is the same view. */
  readonly output?: string;
}

/** Where `isFault` holds, the first point to come writes `site` and `details` to the log. */
export function emitFault(out: Emitter, isFault: Node, site: number, gridRank: number, details: readonly Node[]): void {
  const whenZero = (count: Node, then: () => void) => out.when(out.compare("eq", count, 0), then);
  out.when(isFault, () =>
    // Looking first spares a kernel that is wrong everywhere an atomic for each access.
    whenZero(out.load(FAULT_LOG, out.int(0)), () => {
      const operands = [out.int(0), out.constant("bool", 1), out.int(1)] as const;
      whenZero(out.emit({ op: "atomicAdd", type: "int32", operands, array: FAULT_LOG }), () => {
        const point = Array.from({ length: gridRank }, (_, axis) => out.gridIndex(axis));
        for (const [position, word] of [out.int(site), ...point, ...details].entries()) {
          out.store(FAULT_LOG, out.int(1 + position), word);
        }
      });
    }),
  );
}

function shapeOf({ memory }: Site, { args }: BoundLaunch): readonly number[] {
  if (typeof memory !== "number") return memory;
  const layout = args[memory] as ArrayLayout | ImageLayout;
  return "shape" in layout ? layout.shape : [layout.height, layout.width];
}

/** The point of that number, counting from 1 in row-major order. */
function pointOf(number: number, grid: readonly number[]): number[] {
  const pointsAfter = (axis: number) => grid.slice(axis + 1).reduce((points, size) => points * size, 1);
  return grid.map((size, axis) => Math.floor(((number >>> 0) - 1) / pointsAfter(axis)) % size);
}

/** What the log of a finished launch says was wrong, if anything. */
export function readFault(log: Int32Array, sites: readonly Site[], launch: BoundLaunch): string | undefined {
  const [count, number, ...words] = log;
  if (count === 0) return undefined;
  const { grid } = launch;
  const site = sites[number as number] as Site;
  const [point, index] = [words.splice(0, grid.length), words.splice(0, site.rank)];
  const access = `the point ${show(point)} of the grid ${show(grid)} ${site.verb} ${site.name}${show(index)}`;
  const shape = `the shape ${show(shapeOf(site, launch))}`;
  if (site.output === undefined) {
    const advice = site.verb === "loads" ? ". If that is meant, use atOr() or atClamped()" : "";
    return `${access}, which is outside ${shape}${advice}`;
  }
  const storer = `the point ${show(pointOf(words[0] as number, grid))} stores to ${site.output}${show(index)}`;
  return `${access}, in ${shape}, while ${storer}, the same element. Points run in any order, so read from a copy`;
}
