// Puts scratch arrays in a temporary array whose size does not grow with the grid. The launch gets a fixed number of
// workers, each with room for one point, and each takes points in a loop.

import { Copier } from "../../ir/copier.ts";
import { Emitter } from "../../ir/emitter.ts";
import type { Node, Statement } from "../../ir/nodes.ts";
import { withOperands } from "../../ir/rewrite.ts";
import { bitsOf, loadedType } from "../../ir/types.ts";
import { flatten } from "../../ir/walk.ts";
import type { Reader } from "../launchable.ts";
import { divide, unflatten } from "../schedules/counting.ts";
import { type Draft, type Planner, productOf, type Store } from "../schedules/planner.ts";
import { narrowed } from "./elements.ts";

const MAX_TEMPORARY_BYTES = 2 ** 24;
/** Enough workers to keep each kind of target busy. More would only push each other out of its caches. */
const MAX_WORKERS = { cpu: 1024, other: 2 ** 16 };
/** Workers come in groups of up to this many, for neighbouring points, and their elements are interleaved. */
const GROUP_WIDTH = { cpu: 16, other: 64 };

export function lowerScratch(draft: Draft, planner: Planner): Draft {
  const { body, grid, workgroupSize } = draft;
  const reserved = new Map(
    flatten(body).flatMap((each) => (each.op === "reserve" ? [[each.array, each.length] as const] : [])),
  );
  if (reserved.size === 0) return draft;

  const kind = planner.target.vectors ? "cpu" : "other";
  const bytes = [...reserved].reduce(
    (total, [{ dtype }, length]) => total + (length * bitsOf(loadedType(dtype))) / 8,
    4,
  );
  const maxWorkers = Math.min(MAX_WORKERS[kind], MAX_TEMPORARY_BYTES / bytes);
  const lastSize = grid.at(-1) as Reader;
  // A team's members go along one point's elements, so those stay together.
  const width: Reader = workgroupSize ? () => 1 : (launch) => Math.min(lastSize(launch), GROUP_WIDTH[kind]);
  const stripsAcross: Reader = (launch) => Math.ceil(lastSize(launch) / width(launch));
  const strips = productOf([...grid.slice(0, -1), stripsAcross]);
  const groups: Reader = (launch) => Math.min(strips(launch), Math.floor(maxWorkers / width(launch)));

  const out = new Emitter();
  const group = out.gridIndex(0);
  const [place, pitch] = workgroupSize
    ? [out.int(0), out.int(1)]
    : [out.gridIndex(1), planner.scalar(out, "width", width)];
  const stores = new Map<unknown, Store>();
  for (const [array, length] of reserved) {
    stores.set(array, planner.temporary("scratch", loadedType(array.dtype), productOf([groups, width, () => length])));
  }

  function intercept(statement: Statement, copier: Copier): boolean {
    if (!("array" in statement) || !reserved.has(statement.array)) return false;
    if (statement.op === "reserve") return true;
    const { array } = statement;
    const store = stores.get(array) as Store;
    const [element, guard, ...values] = statement.operands.map((operand) => copier.of(operand)) as [Node, Node, Node];
    const index = out.add(out.mul(out.add(out.mul(group, reserved.get(array) as number), element), pitch), place);
    if (statement.op === "store") store.store(out, index, narrowed(out, array.dtype, values[0]), guard);
    else if (statement.op === "load") copier.bind([statement], [store.load(out, index, guard)]);
    else {
      const atomic = withOperands({ ...statement, array: store.array }, [store.indexOf(out, index), guard, ...values]);
      copier.bind([statement as Node], [out.emit(atomic) as Node]);
    }
    return true;
  }

  const groupCount = planner.scalar(out, "groups", groups);
  const sizes = [...grid.slice(0, -1), stripsAcross].map((size, axis) => planner.scalar(out, `grid${axis}`, size));
  const [laterRounds] = divide(out, out.sub(out.sub(planner.scalar(out, "strips", strips), group), 1), groupCount);
  out.loop(0, out.add(laterRounds, 1), (round) => {
    const strip = unflatten(out, out.add(group, out.mul(round, groupCount)), sizes);
    const first = out.mul(strip.at(-1) as Node, pitch);
    const point = strip.with(-1, out.add(first, place));
    const run = () => new Copier(out, intercept).bindAxes([...grid.keys()], point).copyAll(body);
    if (workgroupSize) run();
    else out.when(out.compare("lt", place, out.sub(planner.scalar(out, "columns", lastSize), first)), run);
  });
  return { body: out.block, grid: workgroupSize ? [groups] : [groups, width], workgroupSize };
}
