import type { Node } from "../../ir/nodes.ts";
import { flatten } from "../../ir/walk.ts";
import { coversAll } from "../analysis/coverage.ts";
import type { BoundArgument, BoundLaunch, KernelTarget, Launchable, Variant } from "../launchable.ts";
import { packTables } from "../legalize/tables.ts";
import type { Question } from "../schedules/planner.ts";
import type { TracedKernel } from "../traced.ts";
import { type AddressedMemory, address, SMALL } from "./addressing.ts";
import { lower, type Passes, type PreparedKernel } from "./lower.ts";
import { Detail, FREE, type Quantity } from "./quantities.ts";
import type { Assumptions } from "./specialize.ts";

/** By level of detail: how many variants a target may have before new launches get the next level down. */
const VARIANT_BUDGETS = [Number.POSITIVE_INFINITY, 96, 64];
/** After its first variant, a kernel gets another in fine detail only once about this many points have done without. */
const POINTS_PER_FINE_VARIANT = 2 ** 22;
/** A kernel with ranges gets fine detail for launches of this many points. */
const MANY_POINTS = 2 ** 16;

/** Lowering takes about 7 µs for each statement, so a kernel with more than this many would hold up the event loop. */
const MANY_STATEMENTS = 5000;

/** The largest `KernelProgram.shortAxisSize`. */
const SHORT_AXIS = 8;
/** Stands for any size of a typical launch. */
const LARGE = 2 ** 10;

interface CachedVariant {
  readonly key: Int32Array;
  readonly questions: readonly Question[];
  readonly variant: Variant;
}

/** What a kernel has for one target. */
interface Cache {
  readonly variants: CachedVariant[];
  /** Since the last variant in fine detail was made: the points of the launches that would have liked one. */
  coarsePoints: number;
  /** While a variant is being made between turns of the event loop. */
  making?: Promise<unknown> | undefined;
}

function find({ variants }: Cache, wanted: Int32Array, launch: BoundLaunch): Variant | undefined {
  search: for (const { key, questions, variant } of variants) {
    for (let position = 0; position < key.length; position++) if (key[position] !== wanted[position]) continue search;
    for (const { ask, answer } of questions) if (ask(launch) !== answer) continue search;
    return variant;
  }
  return undefined;
}

const pointsOf = ({ grid }: BoundLaunch): number => grid.reduce((points, size) => points * size);

/** The grid's last size where a variant may rely on it, else 0. */
function shortAxisSizeOf({ grid }: BoundLaunch, detail: number): number {
  const size = grid[grid.length - 1] as number;
  return detail === Detail.fine && grid.length > 1 && size <= SHORT_AXIS ? size : 0;
}

function typicalArgument(memory: AddressedMemory | undefined, size: number): BoundArgument {
  if (memory === undefined) return 1;
  if (memory.rowPitch) return { width: size, height: size, rowPitch: 0 };
  const { dimensions } = memory;
  const shape = dimensions.map(({ fixedSize, isEnumerated, constantLimit }, axis) => {
    const isChannels = axis > 0 && axis === dimensions.length - 1 && isEnumerated && constantLimit <= SMALL;
    return fixedSize ?? (isChannels ? constantLimit : Math.max(size, constantLimit));
  });
  return { shape, strides: shape.map((_, axis) => (axis === shape.length - 1 ? 1 : (shape.at(-1) as number))) };
}

/** Contiguous, distinct arrays that hold a grid with one size for each index that the body uses. */
function typicalLaunch({ body, memories, parameters, gridRank }: PreparedKernel): BoundLaunch {
  const used = flatten(body).flatMap(({ operands }) =>
    operands.flatMap((each) => (each.op === "gridIndex" ? [each.axis] : [])),
  );
  const rank = gridRank ?? used.reduce((most, axis) => Math.max(most, axis + 1), 1);
  const args = parameters.map((_, position) => typicalArgument(memories[position], LARGE));
  return { grid: Array(rank).fill(LARGE), args, aliases: undefined };
}

function finish<T>(passes: Passes<T>): T {
  for (;;) {
    const { done, value } = passes.next();
    if (done) return value;
  }
}

async function finishSlowly<T>(passes: Passes<T>, pause: () => Promise<void>): Promise<T> {
  for (;;) {
    await pause();
    const { done, value } = passes.next();
    if (done) return value;
  }
}

/** Lowers a traced kernel on demand, once for each target and kind of launch. */
export class TracedLaunchable implements Launchable {
  readonly name: string;
  readonly parameters: Launchable["parameters"];
  readonly gridRank: number | undefined;
  readonly dtypes: Launchable["dtypes"];
  readonly scalarCount: number;
  readonly nativePlatforms = undefined;
  readonly #traced: TracedKernel;
  readonly #kernel: PreparedKernel;
  readonly #hasRanges: boolean;
  readonly #isSlowToLower: boolean;
  readonly #pinnable: readonly Required<Quantity>[];
  readonly #caches = new WeakMap<KernelTarget, Cache>();
  /** The key of the launch at hand: its grid's rank and short axis, its pins and its aliases. */
  readonly #key: Int32Array;

  constructor(traced: TracedKernel) {
    const statements = flatten(traced.body);
    const operations = new Set(statements.map(({ op }) => op));
    const scalars = new Set<Node>();
    for (const { operands } of statements)
      for (const operand of operands) if (operand.op === "scalar") scalars.add(operand);
    const kernel = { ...address(traced), packedTables: packTables(traced), operations };
    this.name = traced.name;
    this.parameters = traced.parameters;
    this.gridRank = traced.gridRank;
    this.dtypes = traced.dtypes;
    this.#traced = traced;
    this.#kernel = kernel;
    this.scalarCount = scalars.size;
    this.#hasRanges = operations.has("range");
    // A launch must know at once what memory it needs, which only lowering shows for these.
    this.#isSlowToLower = !this.#hasRanges && traced.tables.size === 0 && flatten(kernel.body).length > MANY_STATEMENTS;
    this.#pinnable = kernel.quantities.all.filter((quantity): quantity is Required<Quantity> => "pin" in quantity);
    this.#key = new Int32Array(2 + this.#pinnable.length + this.parameters.length);
  }

  variantFor(target: KernelTarget, launch: BoundLaunch): Variant | Promise<Variant> {
    let cache = this.#caches.get(target);
    if (cache === undefined) {
      target.afterPass?.(this.#traced.body, "tracing");
      target.afterPass?.(this.#kernel.body, "addressing");
      cache = { variants: [], coarsePoints: POINTS_PER_FINE_VARIANT };
      this.#caches.set(target, cache);
    }
    // The detail may change a schedule, and so how a sum rounds. It must then follow from the launch, not from history.
    const mayBeFine = target.fastCompile && (!this.#hasRanges || pointsOf(launch) >= MANY_POINTS);
    for (let detail: number = mayBeFine ? Detail.fine : Detail.usual; ; detail--) {
      this.#fillKey(launch, detail);
      const found = find(cache, this.#key, launch);
      if (found) return found;
      if (cache.making) return cache.making.then(() => this.variantFor(target, launch));
      if (this.#hasRanges || earnsVariant(cache, launch, detail)) return this.#make(cache, target, launch, detail);
    }
  }

  typicalVariant(target: KernelTarget): Variant | Promise<Variant> {
    return this.variantFor(target, typicalLaunch(this.#kernel));
  }

  overwrites(parameter: number, launch: BoundLaunch): boolean {
    const sizes = this.#kernel.memories[parameter]?.dimensions.map(({ size }) => size.read(launch) as number);
    return sizes !== undefined && coversAll(this.#traced.body, parameter, sizes, launch.grid);
  }

  #make(cache: Cache, target: KernelTarget, launch: BoundLaunch, detail: number): Variant | Promise<Variant> {
    const key = this.#key.slice();
    const passes = lower(this.#kernel, target, launch, this.#assumptions(launch, detail));
    const keep = (made: Omit<CachedVariant, "key">): Variant => {
      cache.variants.push({ key, ...made });
      return made.variant;
    };
    if (!this.#isSlowToLower || target.pause === undefined) return keep(finish(passes));
    const variant = finishSlowly(passes, target.pause).then(keep);
    cache.making = Promise.allSettled([variant]).then(() => {
      cache.making = undefined;
    });
    return variant;
  }

  #fillKey(launch: BoundLaunch, detail: number): void {
    const key = this.#key;
    let next = 0;
    key[next++] = launch.grid.length;
    key[next++] = shortAxisSizeOf(launch, detail);
    for (const quantity of this.#pinnable) key[next++] = quantity.pin(launch, detail);
    for (let position = 0; next < key.length; position++) key[next++] = launch.aliases?.[position] ?? position;
  }

  #assumptions(launch: BoundLaunch, detail: number): Assumptions {
    return {
      gridRank: launch.grid.length,
      shortAxisSize: shortAxisSizeOf(launch, detail) || undefined,
      pins: this.#kernel.quantities.all.map((quantity) => quantity.pin?.(launch, detail) ?? FREE),
      aliases: launch.aliases,
    };
  }
}

/** Whether a launch that has no variant in this detail gets one, or must do with less. */
function earnsVariant(cache: Cache, launch: BoundLaunch, detail: number): boolean {
  if (cache.variants.length >= (VARIANT_BUDGETS[detail] as number)) return false;
  if (detail !== Detail.fine) return true;
  cache.coarsePoints += pointsOf(launch);
  if (cache.coarsePoints < POINTS_PER_FINE_VARIANT) return false;
  cache.coarsePoints = 0;
  return true;
}
