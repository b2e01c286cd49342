// For a kernel that loads densely along one axis and stores densely along another, as a transpose does. A workgroup
// takes a square tile. It goes along the first axis to load into a shared array, and along the second for the rest.

import { Copier } from "../../../ir/copier.ts";
import { Emitter } from "../../../ir/emitter.ts";
import type { Node, StatementOf } from "../../../ir/nodes.ts";
import { bitsOf } from "../../../ir/types.ts";
import { slicer } from "../../analysis/slices.ts";
import { movementOf, scatterOf, stridesAlong } from "../../analysis/strides.ts";
import type { Reader } from "../../launchable.ts";
import { divide } from "../counting.ts";
import type { Draft, Planner } from "../planner.ts";
import { barrier } from "../teams.ts";

const SIDE = 32;
/** One more than the side, so that a column of the shared array lies in different banks. */
const PITCH = SIDE + 1;
const WORKGROUP_SIZE = 256;

export interface Transposition {
  readonly loadAxis: number;
  readonly storeAxis: number;
  readonly loads: readonly StatementOf<"load">[];
}

export function findTransposition({ body, grid }: Draft, planner: Planner): Transposition | undefined {
  const strides = grid.map((_, axis) => stridesAlong(body, axis));
  const store = body.find(({ op }) => op === "store");
  const storeAxis = strides.findLastIndex((strideOf) => store && movementOf(store, strideOf) === 1);
  const acrossStores = strides[storeAxis];
  if (acrossStores === undefined) return undefined;
  const sliceOf = slicer(body);
  const scattered = body
    .filter((each) => each.op === "load")
    .filter((load) => scatterOf(load, acrossStores) === 1 && sliceOf([load]).inputs.size === 0);
  const loadAxis = strides.findLastIndex((strideOf) => scattered.some((load) => movementOf(load, strideOf) === 1));
  const acrossLoads = strides[loadAxis];
  if (acrossLoads === undefined) return undefined;
  const loads = scattered.filter((load) => movementOf(load, acrossLoads) === 1);
  const bytes = loads.reduce((total, { type }) => total + (SIDE * PITCH * bitsOf(type)) / 8, 0);
  if (bytes > (planner.target.workgroups?.sharedBytes ?? 0)) return undefined;
  const sizes = [grid[loadAxis], grid[storeAxis]] as Reader[];
  return planner.ask((launch) => sizes.every((size) => size(launch) >= SIDE / 2))
    ? { loadAxis, storeAxis, loads }
    : undefined;
}

export function transposeInTiles(
  { body, grid }: Draft,
  { loadAxis, storeAxis, loads }: Transposition,
  planner: Planner,
): Draft {
  const out = new Emitter();
  const workgroupSize = Math.min(
    WORKGROUP_SIZE,
    2 ** Math.floor(Math.log2(planner.target.workgroups?.maxSize ?? SIDE)),
  );
  const tiles = loads.map(({ array, type }) => planner.sharedArray(array.name, type, SIDE * PITCH));
  const [slow, fast] = divide(out, out.position("localIndex"), SIDE);
  const axes = [loadAxis, storeAxis];
  const corner = axes.map((axis) => out.mul(out.gridIndex(axis), SIDE));
  const left = axes.map((axis, at) =>
    out.sub(planner.scalar(out, `grid${axis}`, grid[axis] as Reader), corner[at] as Node),
  );

  /** Visits the tile's points, with neighbouring invocations along `axis`. */
  function forEachPoint(axis: number, visit: (copier: Copier, slot: Node) => void): void {
    const rowsAtOnce = workgroupSize / SIDE;
    out.loop(0, SIDE / rowsAtOnce, (round) => {
      const row = out.add(out.mul(round, rowsAtOnce), slow);
      const offsets = (axis === loadAxis ? [fast, row] : [row, fast]) as [Node, Node];
      const [first, second] = offsets.map((offset, at) => out.compare("lt", offset, left[at] as Node)) as [Node, Node];
      out.when(out.and(first, second), () => {
        const point = offsets.map((offset, at) => out.add(corner[at] as Node, offset));
        visit(new Copier(out).bindAxes(axes, point), out.add(out.mul(offsets[1], PITCH), offsets[0]));
      });
    });
  }

  forEachPoint(loadAxis, (copier, slot) => {
    copier.copyAll(slicer(body)(loads).statements);
    for (const [at, tile] of tiles.entries()) out.store(tile, slot, copier.of(loads[at] as Node));
  });
  barrier(out);
  forEachPoint(storeAxis, (copier, slot) => {
    for (const [at, tile] of tiles.entries()) copier.assume([loads[at] as Node], out.load(tile, slot));
    copier.copyAll(body);
  });
  const tiled = grid.map(
    (size, axis): Reader => (axes.includes(axis) ? (launch) => Math.ceil(size(launch) / SIDE) : size),
  );
  return { body: out.block, grid: tiled, workgroupSize };
}
