// Picks the schedule for a kernel with ranges, from its structure and the kind of launch.

import type { Range } from "../../ir/nodes.ts";
import type { Reader } from "../launchable.ts";
import { type Draft, type Planner, productOf } from "./planner.ts";
import { describeTiling, findTiling } from "./products/recognize.ts";
import { tileForVectors } from "./products/vector-tiles.ts";
import { tileForWorkgroups } from "./products/workgroup-tiles.ts";
import { serialize } from "./ranges.ts";
import { reuseTerms } from "./reuse.ts";
import { chooseTeam, shareEachPoint } from "./shared-points.ts";
import type { Appetite } from "./split.ts";
import { chooseSpread, scatterCost } from "./spreading.ts";

/** A way to run one launch, before it is written out. */
export interface Schedule {
  /** What it is, and then what kept a faster one from applying. */
  readonly notes: readonly string[];
  /** The ranges whose steps it shares out. Undefined where it packs the factors, which makes their layout matter little. */
  readonly shared: readonly Range[] | undefined;
  readonly appetite: Appetite;
  /** How many of the kernel's operations it does in the time that a plain loop takes for one. */
  readonly efficiency: number;
  write(): Draft;
}

/** By the kind of target. Where one is not described, it may be either, and gets something between. */
const APPETITES = {
  cpu: {
    points: { points: 2048, chunkSteps: 1024 },
    teams: { points: 256, chunkSteps: 16384 },
    tiles: { points: 2 ** 14, chunkSteps: 4096 },
  },
  gpu: {
    points: { points: 2 ** 17, chunkSteps: 64 },
    teams: { points: 1024, chunkSteps: 4096 },
    tiles: { points: 2 ** 19, chunkSteps: 256 },
  },
  unknown: { points: 2 ** 14, chunkSteps: 1024 },
} as const;

/** On a GPU, neighbouring invocations are neighbours along the last axis only if that has about this many points. */
const MIN_GPU_ROW = 16;
/** With fewer points than this, a GPU is idle unless several invocations share each. */
const MANY_GPU_POINTS = 2 ** 14;

function alone(draft: Draft, planner: Planner, reasons: readonly string[]): Schedule {
  const { vectors, workgroups } = planner.target;
  const how = vectors
    ? "Lanes across points: each point runs its ranges as loops."
    : "A thread for each point, which runs its ranges as loops.";
  return {
    notes: [how, ...reasons],
    shared: [],
    appetite: vectors ? APPETITES.cpu.points : workgroups ? APPETITES.gpu.points : APPETITES.unknown,
    efficiency: 1,
    write: () => ({ ...draft, body: serialize(draft.body, planner) }),
  };
}

/** Why points are better run side by side than by a team each, which would cost `teamCost`. Undefined if they are not. */
function caseForPoints(draft: Draft, teamCost: number, planner: Planner): string | undefined {
  const { body, grid, shortAxisSize } = draft;
  const { vectors } = planner.target;
  const axis = grid.length - (shortAxisSize === undefined ? 1 : 2);
  if (planner.ask((launch) => (grid[axis] as Reader)(launch) < (vectors?.lanes ?? MIN_GPU_ROW))) return undefined;
  const cost = scatterCost(body, axis);
  if (cost > teamCost) return undefined;
  if (vectors || cost === 0) return "its loads are at least as dense across points";
  return planner.ask((launch) => productOf(grid)(launch) >= MANY_GPU_POINTS) ? "there are many points" : undefined;
}

export function chooseSchedule(draft: Draft, planner: Planner): Schedule {
  const { vectors, workgroups } = planner.target;
  if (!vectors && !workgroups) return alone(draft, planner, ["The platform describes neither vectors nor workgroups."]);
  const appetites = APPETITES[vectors ? "cpu" : "gpu"];

  const tiling = findTiling(draft, planner);
  if (typeof tiling === "object") {
    const where = vectors ? "packed in the cache" : "staged in workgroup memory";
    return {
      notes: [
        `Tiled product, with ${describeTiling(tiling)}: the factors are ${where}, and the sums stay in registers.`,
      ],
      shared: undefined,
      appetite: appetites.tiles,
      efficiency: 6,
      write: () => (vectors ? tileForVectors : tileForWorkgroups)(draft, tiling, planner),
    };
  }

  const reasons = tiling === undefined ? [] : [`Not tiled: ${tiling}.`];
  const spread = chooseSpread(draft.body, planner);
  const objection = typeof spread === "string" ? spread : caseForPoints(draft, spread.cost, planner);
  const ranges = typeof spread === "string" ? [] : spread.ranges;
  const team = objection === undefined ? chooseTeam(draft, ranges, planner) : undefined;
  if (team === undefined) {
    const reason = objection ?? "its results do not fit in workgroup memory";
    return alone(draft, planner, [...reasons, `No range is shared out: ${reason}.`]);
  }
  const kinds = ranges.map(({ kind }) => kind).join(", ");
  const how = vectors
    ? `Lanes along the range: ${team.size} lanes share the steps of each point's ${kinds}.`
    : `A workgroup for each point: ${team.size} threads share the steps of its ${kinds}.`;
  return {
    notes: [how, ...reasons],
    shared: ranges,
    appetite: appetites.teams,
    efficiency: 1,
    write: () =>
      shareEachPoint(...(vectors ? reuseTerms(draft, ranges, planner) : ([draft, ranges] as const)), team, planner),
  };
}
