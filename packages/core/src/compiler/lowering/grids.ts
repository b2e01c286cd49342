import { Copier } from "../../ir/copier.ts";
import { Emitter } from "../../ir/emitter.ts";
import { times, unflatten } from "../schedules/counting.ts";
import { type Draft, type Planner, productOf } from "../schedules/planner.ts";

const MAX_BACKEND_RANK = 3;

/** A backend's grid has three axes at most, so the first stands for all but the last two. */
export function foldGrid(draft: Draft, planner: Planner): Draft {
  const { body, grid } = draft;
  if (grid.length <= MAX_BACKEND_RANK) return draft;
  const out = new Emitter();
  const leading = grid.slice(0, -2);
  const sizes = leading.map((size, axis) => planner.scalar(out, `grid${axis}`, size));
  const point = [...unflatten(out, out.gridIndex(0), sizes), ...times(2, (axis) => out.gridIndex(axis + 1))];
  new Copier(out).bindAxes([...grid.keys()], point).copyAll(body);
  return { ...draft, body: out.block, grid: [productOf(leading), ...grid.slice(-2)] };
}
