// Finds the sums that are matrix products in disguise: sums of products in which one factor is the same along some
// grid axes (the columns), and the other along others (the rows). Convolutions and attention scores are such sums.

import type { IrBlock, Node, Range } from "../../../ir/nodes.ts";
import { flatten, indexOf, isMovable, stepOf, yieldOf } from "../../../ir/walk.ts";
import { axesOf, type Slice, slicer } from "../../analysis/slices.ts";
import { isDenseAlong } from "../../analysis/strides.ts";
import type { Reader } from "../../launchable.ts";
import { type Draft, type Planner, productOf } from "../planner.ts";
import { levelsOf } from "../ranges.ts";

/** Any expression of the indices. */
export interface Factor extends Slice {
  readonly value: Node;
}

export interface Product {
  /** The outermost sum, whose result the rest of the kernel uses. */
  readonly sum: Range;
  /** That and the sums nested in it, which count as one. The last is the one to go along fastest. */
  readonly levels: readonly Range[];
  /** What the levels' bounds are computed from. */
  readonly bounds: Slice;
  /** The most steps that the levels have together, where the host knows. */
  readonly depth: Reader | undefined;
  /** The `mul` or `dot` of the two factors. */
  readonly term: Node;
  /** The factor that changes from row to row, then the one that changes from column to column. */
  readonly factors: readonly [rows: Factor, columns: Factor];
}

/** The grid's axes in three groups, and the products that share that grouping. */
export interface Tiling {
  readonly products: readonly Product[];
  readonly batchAxes: readonly number[];
  readonly rowAxes: readonly number[];
  /** The last of these is the last axis that is no batch axis, and so most likely the one that is stored densely. */
  readonly columnAxes: readonly number[];
}

/** With fewer rows or columns, or less depth, packing the factors costs more than it saves. */
const MIN_SIDE = 4;
const MIN_DEPTH = 8;
/** A level that is shorter fills no vectors, and is not gone along even where its loads are dense. */
export const MIN_RUN = 8;

const listed = (axes: readonly number[]) => `${axes.length > 1 ? "indices" : "index"} ${axes.join(" and ")}`;

/** Puts last the level along which the factors are best loaded: a dense one that is not short, or else the longest. */
function ordered(levels: readonly Range[], factors: readonly Factor[], planner: Planner): Range[] {
  if (levels.length === 1) return [...levels];
  const lengths = levels.map((level) => planner.mostStepsOf(level) ?? (() => MIN_RUN));
  const densities = levels.map(
    (level) => factors.filter(({ statements }) => isDenseAlong(statements, [indexOf(level)])).length,
  );
  const best = planner.ask((launch) => {
    const steps = lengths.map((length) => length(launch));
    const scores = steps.map((count, at) => (count >= MIN_RUN ? (densities[at] as number) * 2 ** 32 : 0) + count);
    return scores.lastIndexOf(Math.max(...scores));
  });
  return [...levels.filter((_, at) => at !== best), levels[best] as Range];
}

/** Undefined for a range that is no sum of products at all, and the reason for one that cannot be tiled. */
function recognize(sum: Range, { body, grid }: Draft, planner: Planner): Tiling | string | undefined {
  const levels = levelsOf(sum);
  const term = yieldOf(stepOf(levels.at(-1) as Range))[0] as Node;
  if (term.op !== "mul" && term.op !== "dot") return undefined;
  const sliceOf = slicer(body);
  const indices = levels.map(indexOf);
  const factors = term.operands.slice(0, 2).map((value): Factor => ({ ...sliceOf([value]), value }));
  const isPlain = flatten([sum]).every(
    (each) => isMovable(each) || each.op === "yield" || levels.includes(each as Range),
  );
  if (!isPlain || factors.some(({ inputs }) => [...inputs].some((input) => !indices.includes(input)))) {
    return "a factor uses a variable, a branch, another range or an output";
  }

  const [first, second] = factors.map(axesOf) as [Set<number>, Set<number>];
  const axes = [...grid.keys()];
  const batchAxes = axes.filter((axis) => first.has(axis) && second.has(axis));
  const own = [first, second].map((uses) => axes.filter((axis) => uses.has(axis) && !batchAxes.includes(axis)));
  if (own.some((each) => each.length === 0)) {
    return batchAxes.length > 0 ? `both factors depend on ${listed(batchAxes)}` : "a factor is the same at every point";
  }
  const swaps = Math.max(...(own[0] as number[])) > Math.max(...(own[1] as number[]));
  const [rowAxes, columnAxes] = (swaps ? own.toReversed() : own) as [number[], number[]];
  const otherAxes = axes.filter((axis) => !rowAxes.includes(axis) && !columnAxes.includes(axis));

  const bounds = sliceOf(levels.flatMap(({ operands }) => operands));
  const varying = [...axesOf(bounds)].filter((axis) => !otherAxes.includes(axis));
  if (varying.length > 0) return `its bounds depend on ${listed(varying)}`;
  const lengths = levels.map((level) => planner.mostStepsOf(level));
  const isLoaded = bounds.statements.some((each) => "array" in each || "image" in each);
  if (bounds.inputs.size > 0 || lengths.includes(undefined, 1) || (isLoaded && !planner.target.vectors)) {
    return "its bounds are not known before it starts";
  }
  const depth = lengths[0] && productOf(lengths as Reader[]);
  const sides = [rowAxes, columnAxes].map((side) => productOf(side.map((axis) => grid[axis] as Reader)));
  if (planner.ask((launch) => sides.some((side) => side(launch) < MIN_SIDE)))
    return `it has under ${MIN_SIDE} rows or columns`;
  if (depth && planner.ask((launch) => depth(launch) < MIN_DEPTH)) return `it has under ${MIN_DEPTH} steps`;
  if (depth && levels.length > 1 && planner.ask((launch) => depth(launch) >= 2 ** 31))
    return "it has 2^31 steps or more";

  const inOrder = (swaps ? factors.toReversed() : factors) as [Factor, Factor];
  const product = { sum, levels: ordered(levels, factors, planner), bounds, depth, term, factors: inOrder };
  return { products: [product], batchAxes: otherAxes, rowAxes, columnAxes };
}

function hasSumOfProducts(block: IrBlock): boolean {
  return flatten(block).some(
    (each) => each.op === "range" && each.kind === "sum" && yieldOf(stepOf(each))[0]?.op === "mul",
  );
}

/** The products of a kernel that can be tiled together, or why there are none. Undefined where none was meant. */
export function findTiling(draft: Draft, planner: Planner): Tiling | string | undefined {
  const { body, grid } = draft;
  if (grid.length < 2) return undefined;
  const found = body.map((each) =>
    each.op === "range" && each.kind === "sum" ? recognize(each, draft, planner) : undefined,
  );
  const tilings = found.filter((each) => typeof each === "object");
  const [tiling] = tilings;
  if (tiling === undefined) {
    const reason = found.find((each) => typeof each === "string");
    return reason ?? (hasSumOfProducts(body) ? "its sum of products lies inside another block" : undefined);
  }
  if (flatten(body).some(({ op }) => op === "reserve")) return "the kernel has a scratch array";
  const axesText = ({ rowAxes, columnAxes }: Tiling) => `${rowAxes} ${columnAxes}`;
  return {
    ...tiling,
    products: tilings.filter((each) => axesText(each) === axesText(tiling)).flatMap(({ products }) => products),
  };
}

/** Such as "rows along index 0 and columns along index 1". */
export function describeTiling({ rowAxes, columnAxes }: Tiling): string {
  return `rows along ${listed(rowAxes)} and columns along ${listed(columnAxes)}`;
}
