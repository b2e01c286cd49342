import { forEachStatement } from "../../ir/walk.ts";
import type { BoundArgument, BoundLaunch, KernelTarget, Launchable, Variant } from "../launchable.ts";
import { SMALL } from "./addressing.ts";
import { coversAll } from "./coverage.ts";
import { lower } from "./lower.ts";
import { Detail, FREE, type Quantity } from "./quantities.ts";
import type { RecordedKernel, RecordedMemory } from "./recorded.ts";
import type { Assumptions } from "./specialize.ts";

/** By level of detail: how many variants a target may have before new launches get the next level down. */
const VARIANT_BUDGETS = [Number.POSITIVE_INFINITY, 96, 64];

/** The largest `KernelProgram.shortAxisSize`. */
const SHORT_AXIS = 8;
/** Stands for any size of a typical launch. */
const LARGE = 2 ** 31 - 1;

interface CachedVariant {
  readonly key: Int32Array;
  readonly variant: Variant;
}

function find(cached: readonly CachedVariant[], wanted: Int32Array): Variant | undefined {
  for (const { key, variant } of cached) {
    let matched = 0;
    while (matched < key.length && key[matched] === wanted[matched]) matched++;
    if (matched === key.length) return variant;
  }
  return undefined;
}

/** The grid's last size where a variant may rely on it, else 0. */
function shortAxisSizeOf({ grid }: BoundLaunch, detail: number): number {
  const size = grid[grid.length - 1] as number;
  return detail === Detail.fine && grid.length > 1 && size <= SHORT_AXIS ? size : 0;
}

function typicalArgument(memory: RecordedMemory | undefined): BoundArgument {
  if (memory === undefined) return 1;
  if (memory.slot.kind === "image") return { width: LARGE, height: LARGE, rowPitch: 0 };
  const rank = memory.dimensions.length;
  const last = memory.dimensions.at(-1);
  const lastSize = rank > 1 && last?.isEnumerated && last.constantLimit <= SMALL ? last.constantLimit : LARGE;
  return {
    shape: memory.dimensions.map((_, axis) => (axis === rank - 1 ? lastSize : LARGE)),
    strides: memory.dimensions.map((_, axis) => (axis === rank - 1 ? 1 : lastSize)),
  };
}

/** Contiguous, distinct arrays that hold a grid with one size for each index that the body uses. */
function typicalLaunch({ body, memories }: RecordedKernel): BoundLaunch {
  let gridRank = 1;
  forEachStatement(body, ({ operands }) => {
    for (const operand of operands) if (operand.op === "gridIndex") gridRank = Math.max(gridRank, operand.axis + 1);
  });
  return { grid: Array(gridRank).fill(LARGE), args: memories.map(typicalArgument), aliases: undefined };
}

/** Lowers a recorded kernel on demand, once for each target and kind of launch. */
export class RecordedLaunchable implements Launchable {
  readonly name: string;
  readonly parameters: Launchable["parameters"];
  readonly dtypes: Launchable["dtypes"];
  readonly nativePlatforms = undefined;
  readonly #kernel: RecordedKernel;
  readonly #pinnable: readonly Required<Quantity>[];
  readonly #variants = new WeakMap<KernelTarget, CachedVariant[]>();
  /** The key of the launch at hand: its grid's rank and short axis, its pins and its aliases. */
  readonly #key: Int32Array;

  constructor(kernel: RecordedKernel) {
    this.name = kernel.name;
    this.parameters = kernel.parameters;
    this.dtypes = kernel.dtypes;
    this.#kernel = kernel;
    this.#pinnable = kernel.quantities.all.filter((quantity): quantity is Required<Quantity> => "pin" in quantity);
    this.#key = new Int32Array(2 + this.#pinnable.length + this.parameters.length);
  }

  variantFor(target: KernelTarget, launch: BoundLaunch): Variant {
    let cached = this.#variants.get(target);
    if (cached === undefined) {
      cached = [];
      this.#variants.set(target, cached);
    }
    for (let detail: number = target.fastCompile ? Detail.fine : Detail.usual; ; detail--) {
      this.#fillKey(launch, detail);
      const found = find(cached, this.#key);
      if (found) return found;
      if (cached.length < (VARIANT_BUDGETS[detail] as number)) {
        const variant = lower(this.#kernel, target, this.#assumptions(launch, detail));
        cached.push({ key: this.#key.slice(), variant });
        return variant;
      }
    }
  }

  typicalVariant(target: KernelTarget): Variant {
    return this.variantFor(target, typicalLaunch(this.#kernel));
  }

  overwrites(parameter: number, launch: BoundLaunch): boolean {
    const memory = this.#kernel.memories[parameter];
    return memory !== undefined && coversAll(memory, launch);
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
    const gridRank = launch.grid.length as 1 | 2 | 3;
    const shortAxisSize = shortAxisSizeOf(launch, detail);
    return {
      grid: shortAxisSize ? { gridRank, shortAxisSize } : { gridRank },
      pins: this.#kernel.quantities.all.map((quantity) => quantity.pin?.(launch, detail) ?? FREE),
      aliases: launch.aliases,
    };
  }
}
