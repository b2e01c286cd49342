import type { DType } from "@halyard/core";
import {
  type InputArray,
  input,
  type KernelParameters,
  type OutputArray,
  output,
  type Value,
  type ValueType,
} from "@halyard/core/kernel";
import { Random } from "../../../harness/random.ts";
import type { InexactOp } from "../accuracy.ts";
import { type Element, loadedType } from "../elements.ts";
import { type RandomArray, randomArray, randomElement } from "./arrays.ts";
import { type AnyValue, Expressions, type Language } from "./expressions.ts";
import { Block, type Target } from "./statements.ts";

/** A kernel and a launch of it, whose results are the same on every device but for `inexact` and the sign of zero. */
export interface RandomKernel {
  readonly parameters: KernelParameters;
  readonly grid: readonly number[];
  readonly scalars: Readonly<Record<string, Element>>;
  /** Two names may have one array. */
  readonly arrays: Readonly<Record<string, RandomArray>>;
  /** The operation whose result is in the array `inexact`. */
  readonly inexactOp: InexactOp;
  /** Does the same each time it is called. */
  body(language: Language, inputs: Record<string, unknown>, index: readonly Value<"int32">[]): void;
}

/** Sizes around the widths of vectors and workgroups. */
const GRID_SIZES = [
  [[1, 2, 3, 5, 8, 17, 63, 64, 65, 130, 257]],
  [
    [1, 2, 3, 5, 9],
    [1, 3, 4, 5, 8, 19, 33],
  ],
  [
    [1, 2, 3],
    [1, 2, 5],
    [1, 3, 4, 7, 17],
  ],
];

const INEXACT_OPS: readonly InexactOp[] = ["div", "sqrt", "exp", "log", "sin", "cos", "tanh", "pow"];
const OUTPUTS = ["y", "z", "counts", "digest", "inexact"];

/** Gives each point its own position along every grid axis, which may be outside. */
function ownIndex(random: Random, array: InputArray<DType>, point: readonly Value<"int32">[]): Value<"int32">[] {
  return point.map((index, axis) => {
    const mirrored = (array.shape[axis] as Value<"int32">).sub(1).sub(index);
    return random.chance(0.6) ? index : random.pick([index.add(1), index.sub(2), index.mul(2), mirrored]);
  });
}

function randomArrays(random: Random, dtypes: readonly DType[], grid: readonly number[]) {
  const nearGrid = () => grid.map((size) => size + random.pick([0, 0, 0, -1, 2]));
  const anySize = () => random.pick([0, 1, 2, 3, 3, 4, 7, 8, ...grid, ...grid]);
  const source = () => {
    const shape = random.chance(0.4) ? nearGrid() : Array.from({ length: random.integer(0, 3) }, anySize);
    // Three large dimensions would be megabytes.
    const cut = shape.map((size, axis) => (axis < shape.length - 1 ? Math.min(size, 9) : size));
    return randomArray(random, random.pick(dtypes), cut, true);
  };
  const y = randomArray(random, random.pick(dtypes), nearGrid(), false);
  return {
    a: source(),
    b: source(),
    c: random.chance(0.25) ? y : source(),
    y,
    z: randomArray(random, random.pick(dtypes), [...nearGrid(), random.integer(1, 5)], false),
    counts: randomArray(random, random.pick(["int32", "uint32"]), [random.integer(1, 6)], false),
    digest: randomArray(random, "uint32", grid, false),
    inexact: randomArray(random, "float32", grid, false),
  };
}

/**
 * The kernel with this seed, over arrays of `dtypes`. It has eight arrays, and about `statements` in its outer block.
 * Without `cancels`, no result but `inexact` depends on which way a float sum or product is rounded.
 */
export function randomKernel(seed: number, dtypes: readonly DType[], statements = 24, cancels = true): RandomKernel {
  const random = new Random(seed);
  const types = [...new Set<ValueType>(["bool", "int32", "uint32", "float32", ...dtypes.map(loadedType)])];
  const grid = random.pick(GRID_SIZES).map((sizes) => random.pick(sizes));
  const arrays = randomArrays(random, dtypes, grid);
  const inexactOp = random.pick(INEXACT_OPS);
  const parameters: KernelParameters = {};
  const scalars: Record<string, Element> = {};
  for (const name of ["p", "q", "r"]) {
    const type = random.pick(types);
    parameters[name] = type;
    scalars[name] = randomElement(random, type);
  }
  for (const [name, { dtype, shape }] of Object.entries(arrays)) {
    parameters[name] = OUTPUTS.includes(name) ? output(dtype, shape.length) : input(dtype, shape.length);
  }
  const bodySeed = random.uint32();

  function body(language: Language, inputs: Record<string, unknown>, index: readonly Value<"int32">[]): void {
    const { a, b, c, y, z, counts, digest, inexact } = inputs as Record<keyof typeof arrays, OutputArray<DType>>;
    const choices = new Random(bodySeed);
    const point = index.slice(0, grid.length);
    const inPlace = arrays.c === arrays.y;
    const targets: Target[] = [
      { dtype: arrays.y.dtype, array: y, reader: inPlace ? c : y, own: ownIndex(choices, y, point) },
      { dtype: arrays.z.dtype, array: z, reader: z, own: ownIndex(choices, z, point) },
    ];
    const given = Object.keys(scalars).map((name) => inputs[name] as AnyValue);
    const make = new Expressions(language, choices, types, [...given, ...a.shape, ...index]);
    const hash = language.variable("uint32", 1);
    const block = new Block(make, {
      point,
      sources: inPlace ? [a, b] : [a, b, c],
      targets,
      counts: counts as OutputArray<"int32">,
      countType: arrays.counts.dtype as "int32",
      digest: hash,
      cancels,
    });
    block.fill(statements);
    for (const target of targets) if (choices.chance(0.7)) block.store(target);
    digest.set(point, hash.get());
    inexact.set(point, make.inexact(inexactOp));
  }

  return { parameters, grid, scalars, arrays, inexactOp, body };
}
