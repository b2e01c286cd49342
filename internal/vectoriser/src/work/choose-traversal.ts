// Picks a traversal from what a kernel's accesses and costs show. The first rule that applies decides.

import { dtypeInfo } from "@halyard/core";
import type { ExtendedProgram, ExtendedStatement, ExtendedValue } from "@halyard/core/plugin";
import { straightCost } from "../analysis/cost.ts";
import { findDivergence } from "../analysis/divergence.ts";
import { flatten, isAccess } from "../analysis/statements.ts";
import { separableValues, stridesAlong } from "../analysis/strides.ts";
import type { MachineDescription } from "../machine.ts";
import { along, type Traversal } from "./traversal.ts";

/** What a traversal is chosen for. */
export interface Subject {
  readonly program: ExtendedProgram;
  readonly block: readonly ExtendedStatement[];
  /** Those of `block`, at any depth. */
  readonly statements: readonly ExtendedStatement[];
  readonly machine: MachineDescription;
}

/** What the rules look at. */
interface Facts extends Subject {
  /** The grid's last axis, and the one before it; past the grid's rank if there is none. */
  readonly last: number;
  readonly before: number;
  /** A point's, in nanoseconds, with each loop's body counted once. */
  readonly cost: number;
  readonly hasLoops: boolean;
  /** The indices that move too far along the last axis to use whole cache lines. */
  readonly jumping: readonly ExtendedValue[];
  /** How many vectors run side by side, to hide each other's latency. */
  readonly vectors: number;
}

type Rule = (facts: Facts) => Traversal | undefined;

/** An access that moves by up to this many elements from column to column uses whole cache lines. */
const DENSE_STRIDE = 4;
/** More vectors at once multiply the code, so heavier points get fewer. These bound a point's cost, in nanoseconds. */
const POINT_COSTS = { trivial: 3, light: 12, medium: 50, heavy: 200 };
/** Engines take seconds to optimise several copies of a kernel with more statements than this. */
const MANY_STATEMENTS = 2000;
/** The most vectors, or rows, whose values fit in the registers together. */
const MAX_VECTORS = 4;
/** More arrays than this keep the memory busy as it is. */
const FEW_ACCESSES = 3;
/** With this many gathers, vectors that run together no longer fit in the registers. */
const MANY_GATHERS = 4;
/** In steps. The cache lines that such a tile uses stay in the first-level cache until it is done with them. */
const TILE = { tileHeight: 8, tileWidth: 64 };
/** A launch of fewer points would take thousands of runs to repay a second compilation. */
const MANY_POINTS = 2 ** 18;

const indicesOf = (statements: readonly ExtendedStatement[]) =>
  statements.filter(isAccess).map(({ operands }) => operands[0]);

/** Workgroups of one vector run a few at a time, where they loop alike: they then share loads, and hide latency. */
const workgroups: Rule = ({ program: { workgroupSize }, block, statements, machine, last, before }) => {
  if (workgroupSize === undefined) return undefined;
  const loopsThatVary = (axes: number[]) => {
    const { varying } = findDivergence(block, axes);
    return statements.filter((each) => each.op === "loop" && varying.has(each)).length;
  };
  const runsAlone =
    workgroupSize > machine.lanes ||
    statements.length > MANY_STATEMENTS ||
    // Such a workgroup uses memory that belongs to its thread.
    statements.some(({ op }) => op === "threadIndex") ||
    loopsThatVary([last]) > loopsThatVary([]);
  return { ...along(last, before, { rows: 1, columns: runsAlone ? 1 : MAX_VECTORS }), workgroupSize };
};

const longKernels: Rule = ({ statements, machine, last, before }) =>
  statements.length > MANY_STATEMENTS
    ? { ...along(last, before, { rows: 1, columns: machine.lanes }), isCompact: true }
    : undefined;

/** A last axis such as a pixel's channels cannot fill a vector. Taken whole in one step, its stores can be merged. */
const shortLastAxis: Rule = ({ program: { shortAxisSize }, machine, last, vectors }) => {
  if (shortAxisSize === undefined) return undefined;
  const rows = shortAxisSize <= MAX_VECTORS && vectors > 1 ? shortAxisSize : 1;
  const columns = (rows > 1 ? 1 : vectors) * machine.lanes;
  return { ...along(last - 1, last, { rows, columns }), tileWidth: TILE.tileWidth };
};

/**
 * An access that jumps along the last axis, but is dense along another, wants tiles. Rows a power of two apart evict
 * each other from the cache, so where the code stays small, a step is as tall as a cache line is long.
 */
const transposing: Rule = ({ statements, machine, last, cost, jumping, vectors }) => {
  const isDense = (axis: number) => axis >= 0 && jumping.map(stridesAlong(statements, axis)).includes(1);
  const rowAxis = vectors > 1 ? [last - 1, last - 2].find(isDense) : undefined;
  if (rowAxis === undefined) return undefined;
  const { lanes, cacheLineBytes, cacheWayBytes } = machine;
  const square = { ...along(last, rowAxis, { rows: lanes, columns: lanes }), ...TILE };
  const rows = cacheLineBytes / 4;
  if (cost >= POINT_COSTS.trivial || rows <= lanes) return square;
  const tall: Traversal = { ...square, steps: [{ rows, columns: lanes }, ...square.steps] };
  if (statements.filter(isAccess).some(({ array }) => dtypeInfo(array.dtype).bytes === 8)) return tall;

  // Rows of a multiple of a quarter of a way lie in four or fewer sets of the cache, and evict each other. A step then
  // fetches each of their lines again, and a wider one half as often.
  const conflictingColumns = cacheWayBytes / 4 / Float32Array.BYTES_PER_ELEMENT;
  const suits = (grid: readonly number[]) =>
    (grid.at(-1) as number) % conflictingColumns === 0 && grid.reduce((points, size) => points * size) >= MANY_POINTS;
  const columns = 2 * lanes;
  const steps = [{ rows, columns, turn: { rows: lanes, columns } }, ...square.steps] as const;
  return { ...tall, alternative: { suits, traversal: { ...tall, steps, tileWidth: tall.tileWidth / 2 } } };
};

/** The rows of a step share what depends on the column alone, such as the lanes' offsets in an interpolating gather. */
const sharingRows: Rule = ({ block, statements, machine: { lanes }, last, cost, hasLoops, jumping, vectors }) => {
  if (last === 0 || vectors === 1) return undefined;
  const byRow = findDivergence(block, [last - 1]).varying;
  const byColumn = findDivergence(block, [last]).varying;
  const separable = separableValues(statements, byRow, byColumn);
  const rows = MAX_VECTORS;
  if (!hasLoops && jumping.filter((index) => byRow.has(index) && separable.has(index)).length >= MANY_GATHERS) {
    const columns = (cost < POINT_COSTS.medium ? 2 : 1) * lanes;
    return along(last, last - 1, { rows, columns, turn: { rows: 1, columns: lanes } });
  }
  const sharable = straightCost(statements.filter((statement) => byColumn.has(statement) && !byRow.has(statement)));
  return sharable > cost / 5 ? along(last, last - 1, { rows, columns: (vectors / 2) * lanes }) : undefined;
};

function oneRowAtATime({ statements, machine, last, before, cost, hasLoops, jumping, vectors }: Facts): Traversal {
  const isLight = !hasLoops && cost < POINT_COSTS.trivial && indicesOf(statements).length <= FEW_ACCESSES;
  const streams = last === 0 && isLight && jumping.length === 0;
  return { ...along(last, before, { rows: 1, columns: vectors * machine.lanes }), streams };
}

const RULES: readonly Rule[] = [workgroups, longKernels, shortLastAxis, transposing, sharingRows];

function factsOf(subject: Subject): Facts {
  const { program, statements } = subject;
  const last = program.gridRank - 1;
  const cost = straightCost(statements);
  const strideAcross = stridesAlong(statements, last);
  const jumps = (index: ExtendedValue) => !(Math.abs(strideAcross(index)) <= DENSE_STRIDE);
  const loops = statements.filter((statement) => statement.op === "loop");
  // In a loop, each lane of a jumping access keeps a cache line busy, and a set of the cache holds only eight.
  const crowdsCache = loops.some(({ body }) => indicesOf(flatten(body)).some(jumps));
  return {
    ...subject,
    last,
    before: last === 0 ? 1 : last - 1,
    cost,
    hasLoops: loops.length > 0,
    jumping: indicesOf(statements).filter(jumps),
    vectors: cost < POINT_COSTS.light && !crowdsCache ? MAX_VECTORS : cost < POINT_COSTS.heavy ? 2 : 1,
  };
}

export function chooseTraversal(subject: Subject): Traversal {
  const facts = factsOf(subject);
  for (const rule of RULES) {
    const traversal = rule(facts);
    if (traversal) return traversal;
  }
  return oneRowAtATime(facts);
}
