import { type DType, Tensor } from "@halyard/core";
import { input, kernel, type Operand, output, type Value, type ValueType } from "@halyard/core/kernel";
import { equal } from "../../harness/assert.ts";
import type { CaseContext } from "../../harness/context.ts";
import { type Element, hostArray } from "./elements.ts";

type AnyValue = Value<ValueType>;

/** An operation as a kernel does it, and its right result. Both take the same operands. */
export interface Expectation<E extends Element = number> {
  readonly name: string;
  compute(a: AnyValue, b: AnyValue): Operand<ValueType>;
  expected(a: E, b: E): Element;
}

/** A tensor that lasts as long as the case. Integers wrap, and halves are given as bits. */
export function tensorOf<D extends DType>(
  t: CaseContext,
  dtype: D,
  elements: readonly Element[],
  shape: readonly number[] = [elements.length],
): Tensor<D> {
  return t.own(Tensor.from(hostArray(dtype, elements), { device: t.device, dtype, shape }));
}

/** Cleared by the stream, so that no kernel of core's stands between a case and the backend. */
export function zeros<D extends DType>(t: CaseContext, dtype: D, shape: readonly number[]): Tensor<D> {
  const tensor = t.own(Tensor.empty(shape, { device: t.device, dtype }));
  t.device.stream.fill(tensor.buffer, 0);
  return tensor;
}

export function sequence<T>(length: number, elementAt: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => elementAt(index));
}

export function pairsOf<E>(values: readonly E[]): [E, E][] {
  return values.flatMap((a) => values.map((b): [E, E] => [a, b]));
}

/** For each computation, its result for each one or two operands. One kernel does them all, as compiling is slow. */
export async function evaluate(
  t: CaseContext,
  [from, to]: readonly [DType, DType],
  operands: readonly (readonly Element[])[],
  computations: readonly Expectation["compute"][],
): Promise<Element[][]> {
  const table = kernel({ x: input(from, 2), y: output(to, 2) }, ({ x, y }, [i]) => {
    const [a, b] = [x.at(0, i), x.at(1, i)];
    for (const [row, compute] of computations.entries()) y.set([row, i], compute(a, b));
  });
  const count = operands.length;
  const columns = [0, 1].flatMap((side) => operands.map((pair) => pair[side] ?? 0));
  const y = zeros(t, to, [computations.length, count]);
  t.device.stream.launch(table, [count], { x: tensorOf(t, from, columns, [2, count]), y });
  const results: Element[] = [...(await y.read())];
  return computations.map((_, row) => results.slice(row * count, (row + 1) * count));
}

/** Checks that each operation gives exactly its expected result, as `to` stores that. */
export async function checkExactly<E extends Element>(
  t: CaseContext,
  [from, to]: readonly [DType, DType],
  operands: readonly (readonly E[])[],
  expectations: readonly Expectation<E>[],
  normalize: (element: Element) => Element = (element) => element,
): Promise<void> {
  const computations = expectations.map(({ compute }) => compute);
  const rows = await evaluate(t, [from, to], operands, computations);
  for (const [row, { name, expected }] of expectations.entries()) {
    for (const [column, pair] of operands.entries()) {
      const [right] = hostArray(to, [expected(pair[0] as E, pair[1] as E)]);
      const actual = rows[row]?.[column] as Element;
      equal(normalize(actual), normalize(right as Element), `${name} of the ${from} ${pair.join(" and ")}`);
    }
  }
}

/** Seeded whole numbers from `-bound` to `bound`. Sums of a few thousand of their products are exact in float32. */
export function smallIntegers(t: CaseContext, count: number, bound = 4): number[] {
  return sequence(count, () => t.random.integer(-bound, bound));
}

export function total(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** The rows of a flat row-major matrix. */
export function rowsOf<T>(values: readonly T[], rows: number): T[][] {
  const length = values.length / rows;
  return sequence(rows, (row) => values.slice(row * length, (row + 1) * length));
}

/** A tensor's elements, with -0 as 0. */
export async function numbersOf(tensor: Tensor): Promise<number[]> {
  return Array.from((await tensor.read()) as ArrayLike<number | bigint>, (element) => Number(element) + 0);
}
