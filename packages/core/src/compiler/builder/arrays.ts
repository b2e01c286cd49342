// The arrays that a kernel's body gets.

import type { DType } from "../../base/dtype.ts";
import type { Node } from "../../ir/nodes.ts";
import { OPERATIONS } from "../../ir/operations.ts";
import type { ArraySlot } from "../../ir/program.ts";
import { type Loaded, loadedType } from "../../ir/types.ts";
import type { TracedMemory } from "./access.ts";
import { misuse } from "./tracer.ts";
import { type Index, type Operand, operandOf, Value } from "./value.ts";

type Sizes = readonly Value<"int32">[];

/** A tuple of `Rank` sizes, where the rank is known. */
export type ShapeOf<Rank extends number, Known extends Sizes = readonly []> = Known["length"] extends 9
  ? Sizes
  : [Rank] extends [Known["length"]]
    ? Known
    : ShapeOf<Rank, readonly [...Known, Value<"int32">]>;

/** One index for each size of a declared shape. */
export type IndicesOf<Shape extends readonly unknown[]> = { -readonly [Axis in keyof Shape]: Index };

/** Where to store: the indices, or for one dimension the index alone. */
type Target<Indices extends Index[]> = Readonly<Indices> | (1 extends Indices["length"] ? Index : never);

/** An array that a kernel reads. */
export interface InputArray<D extends DType, Shape extends Sizes = Sizes, Indices extends Index[] = Index[]> {
  /** The argument's size along each dimension. */
  readonly shape: Shape;
  /** Loads an element, now. Takes one index for each dimension, and gives 0 if any is outside. */
  at(...index: Indices): Value<Loaded<D>>;
  /** As `at`, but `fallback` where an index is outside. A checked device takes that as meant. */
  atOr(fallback: Operand<Loaded<D>>, ...index: Indices): Value<Loaded<D>>;
  /** The nearest element; 0 if the array is empty. */
  atClamped(...index: Indices): Value<Loaded<D>>;
}

/** An array that a kernel reads and writes. The atomics are for int32, uint32 and float32, and give the value before. */
export interface OutputArray<D extends DType, Shape extends Sizes = Sizes, Indices extends Index[] = Index[]>
  extends InputArray<D, Shape, Indices> {
  /** Stores an element, unless an index is outside its dimension. */
  set(index: Target<Indices>, value: Operand<Loaded<D>>): void;
  /** Adds to an element that other points may change as well. */
  atomicAdd(index: Target<Indices>, value: Operand<Loaded<D>>): Value<Loaded<D>>;
  /** Lowers an element that other points may change as well to at most `value`. */
  atomicMin(index: Target<Indices>, value: Operand<Loaded<D>>): Value<Loaded<D>>;
  /** Raises an element that other points may change as well to at least `value`. */
  atomicMax(index: Target<Indices>, value: Operand<Loaded<D>>): Value<Loaded<D>>;
}

export function arrayHandle<D extends DType>(memory: TracedMemory<ArraySlot>): OutputArray<D> {
  const { tracer, slot: array, shape } = memory;
  const { name, dtype } = array;
  const type = loadedType(dtype);

  const offsetOf = (indices: readonly Node[]): Node =>
    tracer.emit({ op: "offset", type: "int32", operands: indices, of: array });

  const atomic =
    (op: "atomicAdd" | "atomicMin" | "atomicMax") =>
    (index: unknown, value: unknown, ...surplus: unknown[]): Value<Loaded<D>> => {
      if (!OPERATIONS[op].types.some((allowed) => allowed === dtype)) {
        throw misuse(`${op}() is for int32, uint32 and float32 arrays, but ${name} holds ${dtype}`);
      }
      const indices = memory.targetOf(op, index, surplus);
      const operand = operandOf(tracer, type, value, `the value of ${name}.${op}()`);
      const operands = [offsetOf(indices), memory.inside(indices), operand] as const;
      return Value.of(tracer, tracer.emit({ op, type, operands, array } as Node));
    };

  return memory.expose<OutputArray<D>>({
    shape,
    at(...index) {
      const indices = memory.indicesOf("at", index);
      return Value.of(tracer, tracer.load(array, offsetOf(indices), memory.inside(indices)));
    },
    atOr(fallback, ...index) {
      const indices = memory.indicesOf("atOr", index, `. Write ${name}.atOr(fallback, …indices)`);
      const otherwise = operandOf(tracer, type, fallback, `the fallback of ${name}.atOr()`);
      const inside = memory.inside(indices, true);
      const loaded = tracer.load(array, offsetOf(indices), inside);
      // A load gives 0 outside by itself.
      return Value.of(tracer, Object.is(fallback, 0) ? loaded : tracer.select(inside, loaded, otherwise));
    },
    atClamped(...index) {
      const indices = memory.indicesOf("atClamped", index).map((position, axis) => memory.clamp(position, axis));
      return Value.of(tracer, tracer.load(array, offsetOf(indices), memory.inside(indices, true)));
    },
    set(index: unknown, value: unknown, ...surplus: unknown[]) {
      const indices = memory.targetOf("set", index, surplus);
      const stored = operandOf(tracer, type, value, `the value of ${name}.set()`);
      tracer.store(array, offsetOf(indices), stored, memory.inside(indices));
    },
    atomicAdd: atomic("atomicAdd"),
    atomicMin: atomic("atomicMin"),
    atomicMax: atomic("atomicMax"),
  });
}
