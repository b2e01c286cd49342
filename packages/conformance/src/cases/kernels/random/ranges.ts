// Random kernels with ranges, nested and under branches. Every float is a small quarter, so sums are exact in any order.

import type { DType } from "@halyard/core";
import {
  argMax,
  argMin,
  constant,
  type Index,
  input,
  loop,
  maximum,
  minimum,
  type OutputArray,
  output,
  parallel,
  reduce,
  scan,
  scratch,
  sum,
  type Value,
  variable,
  when,
} from "@halyard/core/kernel";
import { Random } from "../../../harness/random.ts";
import { randomArray } from "./arrays.ts";
import type { RandomKernel } from "./generate.ts";

type Integer = Value<"int32">;
type Term = Value<"int32" | "float32">;
type Arrays = Record<"x" | "w" | "steps" | "counts" | "digest", OutputArray<DType>>;

/** The grid, and the length of the first range. Each kind of launch suits another schedule. */
const LAUNCHES: readonly ((random: Random) => [grid: number[], length: number])[] = [
  (random) => [[random.integer(1, 3), random.pick([33, 70])], random.integer(0, 3)],
  (random) => [[random.pick([1, 2]), random.pick([3, 6, 9])], random.pick([17, 64, 130, 1100])],
  (random) => [[random.pick([5, 18, 40]), random.pick([4, 19, 36])], random.pick([8, 20, 67, 270])],
  (random) => [[1, random.pick([1, 1, 2])], random.pick([66_000, 70_001])],
];
const PRODUCTS = 2;

/** Seeds that differ modulo this have different kinds of launch. */
export const LAUNCH_KINDS = LAUNCHES.length;

const ELEMENT_DTYPES: readonly DType[] = ["float32", "float32", "int32", "float16", "int8", "uint8"];

class RangeMaker {
  readonly #random: Random;
  readonly #arrays: Arrays;
  readonly #point: readonly [Integer, Integer];

  constructor(random: Random, arrays: Arrays, point: readonly Integer[]) {
    this.#random = random;
    this.#arrays = arrays;
    this.#point = point as [Integer, Integer];
  }

  /** `x` has a row for each index of the grid's first axis, and `w` one for each of its second. */
  #load(name: "x" | "w", index: Integer, type: Term["type"]): Term {
    const random = this.#random;
    const column = random.pick([index, index, index, index.sub(1), index.mul(2)]);
    const element = this.#arrays[name].at(this.#point[name === "x" ? 0 : 1], column) as Term;
    if (type === "int32") return element.cast(type);
    return (element.type === "int32" ? element.rem(5) : element.rem(4)).cast(type);
  }

  product(end: Index): Integer {
    const type = this.#random.pick(["int32", "float32"] as const);
    return wholeOf(sum(0, end, (k) => this.#load("x", k, type).mul(this.#load("w", k, type))));
  }

  /** `readsSteps` lets it load what earlier ranges stored, from the other end of the point's row. */
  #term(index: Integer, type: Term["type"], depth: number, readsSteps: boolean): Term {
    const random = this.#random;
    const { steps } = this.#arrays;
    const fromInteger = (value: Integer): Term => (type === "int32" ? value : value.rem(5).cast(type));
    const loaded = this.#load(random.pick(["x", "w", "w"]), index, type);
    if (depth < 1 && random.chance(0.25)) {
      const end = random.pick<Index>([2, 3, index.and(3)]);
      return loaded.add(fromInteger(this.maybe(() => this.fold(0, end, depth + 1, readsSteps), index)));
    }
    if (!readsSteps || random.chance(0.6)) return loaded;
    return loaded.add(fromInteger(steps.at(...this.#point, (steps.shape[2] as Integer).sub(1).sub(index)) as Integer));
  }

  /** A range that stores nothing. */
  fold(start: Index, end: Index, depth: number, readsSteps: boolean): Integer {
    const random = this.#random;
    const type = random.pick(["int32", "float32"] as const);
    const term = (index: Integer) => this.#term(index, type, depth, readsSteps);
    return random.pick<() => Integer>([
      () => wholeOf(sum(start, end, term)),
      () => wholeOf(sum(start, end, term)),
      () =>
        wholeOf(
          random
            .pick([maximum, minimum])(start, end, term)
            .clamp(-(2 ** 20), 2 ** 20),
        ),
      () => random.pick([argMax, argMin])(start, end, term).index,
      () => {
        const identity = [constant("int32", 0), constant("int32", -1)] as const;
        const pair = (index: Integer) => [wholeOf(term(index)), index] as const;
        const [bits, last] = reduce(start, end, identity, pair, (a, b) => [a[0].xor(b[0]), a[1].max(b[1])] as const);
        return bits.add(last);
      },
    ])();
  }

  /** A range whose steps store. */
  store(start: Index, end: Index): Integer {
    const random = this.#random;
    const { steps, counts } = this.#arrays;
    const type = random.pick(["int32", "float32"] as const);
    const term = (index: Integer) => this.#term(index, type, 0, false);
    const keep = (index: Integer, value: Term) => steps.set([...this.#point, index], wholeOf(value));
    if (random.chance(0.25)) return wholeOf(scan(start, end, term, keep));
    if (random.chance(0.25)) {
      // A compaction: the sum so far is an index.
      const flag = (index: Integer) => (this.#arrays.w.at(this.#point[1], index) as Term).gt(0);
      const place = (index: Integer, soFar: Integer) => when(flag(index), () => keep(soFar.sub(1), index));
      return scan(start, end, (index) => flag(index).cast("int32"), place);
    }
    if (random.chance(0.25)) {
      const bins = scratch("int32", [random.pick([3, 20])]);
      parallel(start, end, (index) => void bins.atomicAdd(wholeOf(term(index)).and(15), index));
      return sum(0, bins.shape[0], (bin) => bins.at(bin).mul(bin.add(1)));
    }
    parallel(start, end, (index) => keep(index, term(index)));
    counts.atomicAdd(0, 1);
    return steps.at(...this.#point, 1) as Integer;
  }

  /** What `make` gives, perhaps only under a branch, or summed over a loop. `near` varies where the branch stands. */
  maybe(make: () => Integer, near: Integer): Integer {
    const random = this.#random;
    if (random.chance(0.6)) return make();
    const result = variable("int32", 3);
    const add = () => result.set(result.get().mul(5).add(make()));
    if (random.chance(0.3)) loop(0, 2, add);
    else
      when(
        random
          .pick([near, this.#load("w", near, "int32")])
          .and(3)
          .ne(1),
        add,
      );
    return result.get();
  }
}

/** A float's count of sixteenths, which a product of two quarters is a whole number of. */
function wholeOf(value: Term): Integer {
  return (value.type === "float32" ? value.mul(16) : value).cast("int32");
}

/** The kernel with this seed. Its results are the same on every device and under every schedule. */
export function randomRangeKernel(seed: number): Omit<RandomKernel, "inexactOp"> {
  const random = new Random(seed);
  const kind = seed % LAUNCH_KINDS;
  const [grid, length] = (LAUNCHES[kind] as (typeof LAUNCHES)[0])(random);
  // A product has many points, so its other ranges are short.
  const otherLength = kind === PRODUCTS ? 5 : length;
  const arrays = {
    x: randomArray(random, random.pick(ELEMENT_DTYPES), [grid[0] as number, length], false),
    w: randomArray(random, random.pick(ELEMENT_DTYPES), [grid[1] as number, length], false),
    steps: randomArray(random, "int32", [...grid, otherLength], false),
    counts: randomArray(random, "int32", [1], false),
    digest: randomArray(random, "int32", grid, false),
  };
  const parameters = Object.fromEntries(
    Object.entries(arrays).map(([name, { dtype, shape }]) => [
      name,
      name === "x" || name === "w" ? input(dtype, shape.length) : output(dtype, shape.length),
    ]),
  );
  const bodySeed = random.uint32();

  function body(_: unknown, inputs: Record<string, unknown>, index: readonly Integer[]): void {
    const choices = new Random(bodySeed);
    const { x, steps, digest } = inputs as Arrays;
    const point = index.slice(0, 2) as [Integer, Integer];
    const make = new RangeMaker(choices, inputs as Arrays, point);
    const [depth, end] = [x.shape[1], steps.shape[2]] as [Integer, Integer];
    let hash = kind === PRODUCTS ? make.product(depth) : make.fold(0, end, 0, false);
    for (let left = choices.integer(1, 2); left > 0; left--) {
      const bounds = choices.pick<[Index, Index]>([
        [0, end],
        [0, end],
        [-1, end.add(2)],
        [point[1].and(3), end.sub(point[0])],
      ]);
      const range = choices.chance(0.5) ? () => make.store(...bounds) : () => make.fold(...bounds, 0, true);
      hash = hash.mul(31).add(make.maybe(range, point[1]));
    }
    digest.set(point, hash);
  }

  return { parameters, grid, scalars: {}, arrays, body };
}
