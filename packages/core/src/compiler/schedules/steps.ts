// Deals the steps of a range out to a team, one to each member in turn.

import type { Copier } from "../../ir/copier.ts";
import type { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node } from "../../ir/nodes.ts";
import { constantOf, flatten, guardOf } from "../../ir/walk.ts";
import { slicer } from "../analysis/slices.ts";
import { stridesAlong } from "../analysis/strides.ts";
import { lengthBetween, piecesOf } from "./counting.ts";
import type { Team } from "./teams.ts";

/** The steps to deal out. `block` holds the original statements that each runs, and whatever binds a value anew for each. */
export interface Steps {
  readonly bounds: readonly [start: Node, end: Node];
  /** Where it is a constant. */
  readonly length?: number | undefined;
  readonly block: IrBlock;
  /** What stands for a step's index in `block`: a grid axis, or the indices of a range. */
  readonly direction: number | readonly Node[];
}

/** One round, in which each member of the team takes one step. */
export interface Round {
  /** Has this member's index bound. */
  readonly copier: Copier;
  readonly index: Node;
  /** The first member's index. */
  readonly first: Node;
  /** Emits what only members that have a step may do. */
  ifActive(body: () => void): void;
}

/** A constant number of rounds up to this is written out, where their statements are few. */
const MAX_UNROLLED_ROUNDS = 4;
const MAX_UNROLLED_STATEMENTS = 128;

export function bindIndex(copier: Copier, direction: Steps["direction"], index: Node): Copier {
  if (typeof direction === "number") return copier.bindAxes([direction], [index]);
  return copier.bind(
    direction,
    direction.map(() => index),
  );
}

/**
 * The bounds checks that hold at every step if they hold at the first and the last, and a bool that says whether they
 * do. Those are the checks of an index that moves by a constant stride, or not at all.
 */
function checkEnds(copier: Copier, { bounds: [start, end], block, direction }: Steps) {
  const { out } = copier;
  const conditions = new Set(flatten(block).flatMap((statement) => guardOf(statement) ?? []));
  for (const condition of conditions)
    if (condition.op === "and") for (const part of condition.operands) conditions.add(part);
  const [sliceOf, strideOf] = [slicer(block), stridesAlong(block, direction)];
  const strideIn = (check: Node): number => {
    if (strideOf(check) === 0) return 0;
    const [index, size] = check.operands as readonly [Node, Node];
    const isBoundsCheck = check.op === "lt" && index.op === "bitcast" && index.type === "uint32";
    const isSize = size?.op === "bitcast" || Number(constantOf(size)) < 2 ** 31;
    return isBoundsCheck && isSize && strideOf(size) === 0 ? Math.abs(strideOf(index.operands[0])) : Number.NaN;
  };
  const isKnown = (input: Node) => typeof direction !== "number" && direction.includes(input);
  const checks = [...conditions].filter(
    (check) =>
      check.op !== "and" &&
      check.op !== "constant" &&
      strideIn(check) >= 0 &&
      [...sliceOf([check]).inputs].every(isKnown),
  );
  if (checks.length === 0) return undefined;

  const { statements } = sliceOf(checks);
  const results = [start, out.sub(end, 1)].flatMap((index) => {
    const atEnd = bindIndex(copier.fork(), direction, index).copyAll(statements);
    return checks.map((check) => atEnd.of(check));
  });
  // Over a longer stretch, an index could wrap round from one end of the array to the other.
  const longest = Math.floor((2 ** 31 - 1) / Math.max(...checks.map(strideIn), 1));
  const isShort = out.compare("le", lengthBetween(out, start, end), longest);
  return { checks, hold: results.reduce((all, result) => out.and(all, result), isShort) };
}

function repeat(out: Emitter, count: Node, known: number | undefined, size: number, visit: (round: Node) => void) {
  if (known === undefined || known > MAX_UNROLLED_ROUNDS || known * size > MAX_UNROLLED_STATEMENTS) {
    out.loop(0, count, visit);
    return;
  }
  for (let round = 0; round < known; round++) visit(out.int(round));
}

/**
 * Emits the rounds in two loops. In the first every member has a step. The second takes what is left, under a condition.
 * Vectors pay dearly for a bounds check, so for them the first loop has none, and is skipped unless all would hold.
 */
export function forEachRound(copier: Copier, team: Team, steps: Steps, visit: (round: Round) => void): void {
  const { out } = copier;
  const { bounds, block, direction } = steps;
  const [start, end] = bounds;
  const always: Round["ifActive"] = (body) => body();
  const run = (first: Node, ifActive: Round["ifActive"], assumed: readonly Node[] = []): void => {
    const index = team.size === 1 ? first : out.add(first, out.position("localIndex"));
    const own = bindIndex(copier.fork(), direction, index);
    visit({ copier: assumed.length > 0 ? own.assume(assumed, out.constant("bool", 1)) : own, index, first, ifActive });
  };
  if (team.size === 1) {
    out.loop(start, end, (index) => run(index, always));
    return;
  }

  const { size } = team;
  const length = lengthBetween(out, start, end);
  const ends = team.isLockstep ? checkEnds(copier, steps) : undefined;
  const whole = out.bitcast("int32", out.div(length, size));
  const rounds = ends ? out.select(ends.hold, whole, 0) : whole;
  const known = ends || steps.length === undefined ? undefined : Math.floor(steps.length / size);
  repeat(out, rounds, known, flatten(block).length, (round) =>
    run(out.add(start, out.mul(round, size)), always, ends?.checks),
  );

  const done = out.mul(rounds, size);
  const left = out.sub(length, out.bitcast("uint32", done));
  out.loop(0, piecesOf(out, left, size), (round) => {
    const taken = out.mul(round, size);
    const member = out.bitcast("uint32", out.position("localIndex"));
    const isActive = out.compare("lt", member, out.sub(left, out.bitcast("uint32", taken)));
    run(out.add(out.add(start, done), taken), (body) => out.when(isActive, body));
  });
}
