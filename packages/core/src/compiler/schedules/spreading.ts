// Decides which ranges a team should share, by how scattered the memory is that neighbouring members would use.

import type { IrBlock, Node, Range, Statement } from "../../ir/nodes.ts";
import {
  blocksOf,
  flatten,
  forEachStatement,
  keepsUniform,
  memoryOf,
  parametersOf,
  readsMemory,
  repeats,
  writesMemory,
} from "../../ir/walk.ts";
import { type Direction, isAccess, scatterOf, stridesAlong } from "../analysis/strides.ts";
import type { Planner } from "./planner.ts";
import { indicesOf } from "./ranges.ts";

/** An access inside a loop or a range counts this many times as much as one outside it. */
const REPEAT_WEIGHT = 8;
/** The members of a GPU's team wait for each other at a range's end, which only this many steps make up for. */
const MIN_WORKGROUP_STEPS = { outermost: 16, nested: 128 };

/** The ranges for a team to share. `cost` is a weighted count of the accesses that are then scattered, or unshared. */
export interface Spread {
  readonly ranges: readonly Range[];
  readonly cost: number;
}

function weigh(block: IrBlock, costOf: (access: Statement) => number): number {
  let total = 0;
  for (const statement of block) {
    if (isAccess(statement)) total += costOf(statement);
    for (const inner of blocksOf(statement)) total += weigh(inner, costOf) * (repeats(statement) ? REPEAT_WEIGHT : 1);
  }
  return total;
}

/** The cost of `block`, where neighbouring invocations are one step apart in `direction`. */
export function scatterCost(block: IrBlock, direction: Direction): number {
  const strideOf = stridesAlong(block, direction);
  return weigh(block, (access) => scatterOf(access, strideOf));
}

/**
 * The statements that may hold no barrier on a GPU. Every member of a team takes them the same way, but WGSL wants that
 * proved, and takes whatever comes from memory, a variable or another invocation to differ.
 */
export function findDivergent(body: IrBlock): Set<Statement> {
  const uniform = new Set<Node>();
  const divergent = new Set<Statement>();
  forEachStatement(body, (statement, parent) => {
    const follows = statement.operands.every((operand) => uniform.has(operand));
    if (statement.op === "gridIndex" || (keepsUniform(statement) && follows)) uniform.add(statement);
    if (blocksOf(statement).length === 0) return;
    const mayLeave = flatten([statement]).some(({ op }) => op === "breakIf");
    if (!follows || mayLeave || (parent && divergent.has(parent))) divergent.add(statement);
    else for (const index of parametersOf(statement)) if (index.op === "loopIndex") uniform.add(index);
  });
  return divergent;
}

/** Whether it would take a barrier to keep a statement's own loads and stores in order. */
function needsBarrierInside(statement: Statement): boolean {
  const inside = flatten([statement]);
  const read = new Set(inside.filter(readsMemory).map(memoryOf));
  return inside.some((each) => writesMemory(each) && read.has(memoryOf(each)));
}

/** For each nest of ranges, picks the level that costs least, or none. Gives the reason where there can be no team. */
export function chooseSpread(body: IrBlock, planner: Planner): Spread | string {
  const { vectors } = planner.target;
  const divergent = vectors ? new Set<Statement>() : findDivergent(body);
  let isUnordered = false;

  function canSpread(range: Range, isNested: boolean): boolean {
    // Steps that declare a scratch array would all have the same one.
    if (flatten([range]).some(({ op }) => op === "reserve")) return false;
    if (range.kind === "scan" && divergent.has(range)) return false;
    const waits = isNested && range.kind !== "parallel";
    const least = vectors?.lanes ?? MIN_WORKGROUP_STEPS[waits ? "nested" : "outermost"];
    const steps = planner.mostStepsOf(range);
    return steps === undefined || planner.ask((launch) => steps(launch) >= least);
  }

  function choose(block: IrBlock, isNested: boolean): Spread {
    const ranges: Range[] = [];
    let cost = 0;
    for (const statement of block) {
      if (isAccess(statement)) cost++;
      if (blocksOf(statement).length === 0) continue;
      const wasUnordered = isUnordered;
      let best: Spread = { ranges: [], cost: weigh([statement], () => 1) };
      if (divergent.has(statement)) isUnordered ||= needsBarrierInside(statement);
      else {
        const inner = blocksOf(statement).map((each) => choose(each, isNested || repeats(statement)));
        const total = inner.reduce((sum, each) => sum + each.cost, 0);
        best = { ranges: inner.flatMap((each) => each.ranges), cost: total * (repeats(statement) ? REPEAT_WEIGHT : 1) };
      }
      if (statement.op === "range" && canSpread(statement, isNested)) {
        const own = scatterCost([statement], indicesOf(statement));
        if (own <= best.cost) {
          best = { ranges: [statement], cost: own };
          isUnordered = wasUnordered;
        }
      }
      ranges.push(...best.ranges);
      cost += best.cost;
    }
    return { ranges, cost };
  }

  const spread = choose(body, false);
  if (isUnordered) return "a block whose condition or bounds come from memory both loads and stores one array";
  return spread.ranges.length > 0 ? spread : "its ranges are short, or lie in blocks that depend on loaded data";
}
