// Picks the schedule for a kernel without ranges, on a GPU.

import type { Reader } from "../../launchable.ts";
import { predicate } from "../../passes/predicate.ts";
import type { Draft, Planner } from "../planner.ts";
import { runLengthFor, takeRuns } from "./runs.ts";
import { findTransposition, transposeInTiles } from "./transposing.ts";

/** A row with fewer whole runs would leave too many of its points to the loop that takes the rest. */
const MIN_RUNS = 2;

export function scheduleElementwise(draft: Draft, planner: Planner): Draft {
  const transposition = findTransposition(draft, planner);
  if (transposition !== undefined) {
    const names = transposition.loads.map(({ array }) => array.name).join(", ");
    planner.notes.push(
      `Tiled transpose: ${names} is loaded through workgroup memory, along index ${transposition.loadAxis}.`,
    );
    return transposeInTiles(draft, transposition, planner);
  }
  const axis = draft.grid.length - 1;
  const body = predicate(draft.body);
  const length = runLengthFor(body, axis, planner.target.workgroups?.accessWords ?? 0);
  if (length <= 1 || planner.ask((launch) => (draft.grid[axis] as Reader)(launch) < MIN_RUNS * length)) return draft;
  planner.notes.push(`A thread for each run of ${length} points, with wide accesses where those are aligned.`);
  return takeRuns({ ...draft, body }, length, planner);
}
