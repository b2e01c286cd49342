// The schedule in which a team runs each point. Its members share the steps of some ranges. They all run the rest of
// the point, and so all know its values, but only the first of them stores.

import { Copier } from "../../ir/copier.ts";
import { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node, Range, Statement } from "../../ir/nodes.ts";
import { bitsOf } from "../../ir/types.ts";
import { flatten, guardPositionOf, isValue, memoryOf, writesMemory } from "../../ir/walk.ts";
import { isAccess, movementOf, stridesAlong } from "../analysis/strides.ts";
import type { Draft, Planner } from "./planner.ts";
import { indicesOf, levelsOf, writeRange } from "./ranges.ts";
import { findDivergent } from "./spreading.ts";
import { ALONE, barrier, type Team, vectorTeam } from "./teams.ts";
import { workgroupTeam } from "./workgroup-team.ts";

/** Independent vectors hide each other's latency. A CPU's team has this many, where every one gets a few rounds. */
const VECTORS = 4;
const ROUNDS = 4;
/** Rows of this many steps lie on different pages, so a processor fetches ahead in several at once. Shorter ones confuse it. */
const STREAM_STEPS = 1024;
const WORKGROUP_SIZES = { small: 64, large: 256 };

/** Whether the ranges load something that the next point loads too, as each row of a matrix does the vector. */
function sharesLoads({ body, grid }: Draft, ranges: readonly Range[]): boolean {
  const across = stridesAlong(body, grid.length - 1);
  return ranges.some((range) => {
    const along = stridesAlong([range], indicesOf(range));
    return flatten([range]).some(
      (each) => isAccess(each) && movementOf(each, across) === 0 && movementOf(each, along) !== 0,
    );
  });
}

/** Undefined where the ranges' results do not fit in a GPU's shared memory. */
export function chooseTeam(draft: Draft, ranges: readonly Range[], planner: Planner): Team | undefined {
  const { vectors, workgroups } = planner.target;
  const lengths = ranges.map((range) => planner.mostStepsOf(range) ?? (() => Infinity));
  if (vectors) {
    const wide = VECTORS * vectors.lanes;
    const lastSize = draft.grid.at(-1) as Draft["grid"][0];
    // A backend runs several teams of one vector together, and those share their loads. Across vectors, a prefix sum
    // takes more shuffles than it saves.
    const staysNarrow =
      ranges.some(({ kind }) => kind === "scan") ||
      planner.ask((launch) => lengths.some((steps) => steps(launch) < ROUNDS * wide)) ||
      (sharesLoads(draft, ranges) &&
        planner.ask(
          (launch) => lastSize(launch) >= VECTORS && lengths.every((steps) => steps(launch) >= STREAM_STEPS),
        ));
    return vectorTeam(staysNarrow ? vectors.lanes : wide);
  }
  const { maxSize = 0, sharedBytes = 0, subgroups = false } = workgroups ?? {};
  // One more value is for the result of an atomic.
  const bytes = ranges.flatMap(({ results }) => results).reduce((total, { type }) => total + bitsOf(type) / 8, 4);
  const { small, large } = WORKGROUP_SIZES;
  const isLong = planner.ask((launch) => lengths.some((steps) => steps(launch) >= ROUNDS * large));
  const size = [...(isLong ? [large] : []), small].find((each) => each <= maxSize && each * bytes <= sharedBytes);
  return size === undefined ? undefined : workgroupTeam(planner, size, subgroups);
}

/** The memory that members might use one after another: all that is written, but for what one statement alone uses. */
function findContended(body: IrBlock, shared: ReadonlySet<Statement>): Set<unknown> {
  const counts = new Map<unknown, number>();
  const count = (statement: Statement, uses: number) => {
    if (isAccess(statement)) counts.set(memoryOf(statement), (counts.get(memoryOf(statement)) ?? 0) + uses);
  };
  for (const statement of body) {
    // In a loop, a range that is shared out may give an element to another member each time.
    const [, ...inside] = flatten([statement]);
    const uses = inside.some((each) => shared.has(each)) ? 2 : 1;
    for (const each of [statement, ...inside]) count(each, uses);
  }
  return new Set([...counts].flatMap(([memory, uses]) => (uses > 1 ? [memory] : [])));
}

/**
 * Where a shared sum is only the term of sums around it, each member can keep its own total through all of them.
 * Gives the team for each sum that this changes: the shared one leaves its totals apart, and the outermost combines them.
 */
function deferCombining(body: IrBlock, shared: ReadonlySet<Statement>, team: Team): Map<Statement, Team> {
  const teams = new Map<Statement, Team>();
  const statements = flatten(body);
  const uses = new Map<Node, number>();
  for (const operand of statements.flatMap(({ operands }): readonly Node[] => operands)) {
    uses.set(operand, (uses.get(operand) ?? 0) + 1);
  }
  for (const outermost of statements) {
    if (outermost.op !== "range" || outermost.kind !== "sum") continue;
    const levels = levelsOf(outermost);
    const inner = levels.slice(1, levels.findIndex((level) => shared.has(level)) + 1);
    const last = inner.at(-1);
    if (last === undefined || teams.has(last) || inner.some(({ results }) => uses.get(results[0] as Node) !== 1))
      continue;
    teams.set(last, { ...team, reduce: ALONE.reduce }).set(outermost, { ...ALONE, reduce: team.reduce });
  }
  return teams;
}

export function shareEachPoint(draft: Draft, ranges: readonly Range[], team: Team, planner: Planner): Draft {
  const { body } = draft;
  const out = new Emitter();
  const shared = new Set<Statement>(ranges);
  const contended = findContended(body, shared);
  const teams = deferCombining(body, shared, team);
  const divergent = team.isLockstep ? new Set<Statement>() : findDivergent(body);
  const used = new Set(flatten(body).flatMap(({ operands }): readonly Statement[] => operands));
  /** Where the copier is: in code that the team runs together, in a block that may hold no barrier, or in a step. */
  let place: "together" | "divergent" | "step" = "together";

  function inPlace(inner: typeof place, statement: Statement, write: () => void): void {
    const outer = place;
    const isFenced =
      outer === "together" && flatten([statement]).some((each) => writesMemory(each) && contended.has(memoryOf(each)));
    if (isFenced) barrier(out);
    place = inner;
    write();
    place = outer;
    if (isFenced) barrier(out);
  }

  function storeOnce(statement: Statement, copier: Copier): void {
    const isFirst = out.compare("eq", out.position("localIndex"), 0);
    const operands = statement.operands.map((operand) => copier.of(operand));
    const position = guardPositionOf(statement) as number;
    copier.copy(statement, operands.with(position, out.and(operands[position] as Node, isFirst)));
    if (isValue(statement) && used.has(statement))
      copier.bind([statement], [team.broadcast(out, copier.of(statement))]);
  }

  const copier = new Copier(out, (statement, copier) => {
    const writeAlone = () =>
      statement.op === "range"
        ? writeRange(statement, copier, teams.get(statement) ?? ALONE, planner)
        : copier.copy(statement);
    if (shared.has(statement))
      inPlace("step", statement, () => writeRange(statement as Range, copier, teams.get(statement) ?? team, planner));
    else if (place === "together" && divergent.has(statement)) inPlace("divergent", statement, writeAlone);
    else if (place !== "step" && writesMemory(statement) && isAccess(statement)) {
      inPlace(place, statement, () => storeOnce(statement, copier));
    } else writeAlone();
    return true;
  });
  copier.copyAll(body);
  return { body: out.block, grid: draft.grid, workgroupSize: team.size };
}
