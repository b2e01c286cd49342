// Ranges: loops whose steps may run in any order, or at once. Each covers start <= index < end, and reads its bounds once.

import { invalid } from "../../base/checks.ts";
import { boundValue, indexValue } from "../../ir/emitter.ts";
import type { Node, RangeKind, Region } from "../../ir/nodes.ts";
import type { ValueType } from "../../ir/program.ts";
import { yieldOf } from "../../ir/walk.ts";
import { misuse, runBody, Tracer } from "./tracer.ts";
import { checkNoVariable, type Index, operandOf, Value } from "./value.ts";

type NumberType = Exclude<ValueType, "bool">;
type Term<T extends ValueType> = (index: Value<"int32">) => Value<T>;

/** The largest or smallest term of a range, and where it is. */
export interface Extreme<T extends NumberType> {
  /** The index of the first such term, or -1 for an empty range. */
  readonly index: Value<"int32">;
  /** That term. */
  readonly value: Value<T>;
}

/** What a range is lowered to, besides its steps, counts as about this many operations. */
const RANGE_OPERATIONS = 40;

/** One call of a range function. */
class RangeBuilder {
  readonly tracer: Tracer;
  readonly #kind: RangeKind;
  readonly #bounds: readonly [Node, Node];

  constructor(kind: RangeKind, start: Index, end: Index) {
    const tracer = Tracer.current(`${kind}()`);
    tracer.charge(RANGE_OPERATIONS);
    this.tracer = tracer;
    this.#kind = kind;
    this.#bounds = [
      operandOf(tracer, "int32", start, `the start of ${kind}()`),
      operandOf(tracer, "int32", end, `the end of ${kind}()`),
    ];
  }

  /** Traces one of the user's functions. `trace` gets its name for messages, and the parameters as values. */
  region(
    role: "term" | "body" | "combine function" | "each function",
    parameters: readonly Node[],
    trace: (name: string, args: Value<ValueType>[]) => readonly Node[],
  ): Region {
    const { tracer } = this;
    const name = `the ${role} of ${this.#kind}()`;
    const forbidsStores = role === "combine function" || (role === "term" && this.#kind === "scan");
    return tracer.within({ kind: "range", name, forbidsStores }, () =>
      tracer.region(parameters, () =>
        trace(
          name,
          parameters.map((parameter) => Value.of(tracer, parameter)),
        ),
      ),
    );
  }

  /** The region of a term that is one number. */
  term(term: Term<NumberType>): Region {
    return this.region("term", [indexValue()], (name, [index]) => {
      const result = runBody(name, term, index as Value<"int32">);
      const value = this.valueOf(result, `what ${name} gives`);
      if (value.type === "bool") throw misuse(`${name} gives a bool. To count, convert it with cast("int32")`);
      return [value];
    });
  }

  /** A plain number has no type here, as there is no value beside it. */
  valueOf(given: unknown, name: string): Node {
    checkNoVariable(given, name);
    if (given instanceof Value) return operandOf(this.tracer, given.type, given, name);
    const example = given === undefined ? "returned as in (i) => x.at(i)" : 'such as constant("float32", 1)';
    throw invalid(name, `a kernel's value, ${example}`, given);
  }

  finish<T extends ValueType>(regions: readonly Region[], identity: readonly Node[] = []): Value<T>[] {
    const results = this.tracer.range(this.#kind, [...this.#bounds, ...identity], regions);
    return results.map((result) => Value.of(this.tracer, result));
  }
}

function fold<T extends NumberType>(kind: RangeKind, start: Index, end: Index, term: Term<T>) {
  const range = new RangeBuilder(kind, start, end);
  return range.finish([range.term(term)]) as [Value<T>, Value<"int32">];
}

/** The sum of `term(index)` for `start <= index < end`, grouped as the device likes. An empty range gives 0. */
export function sum<T extends NumberType>(start: Index, end: Index, term: Term<T>): Value<T> {
  return fold("sum", start, end, term)[0];
}

/** The largest term. An empty range gives the type's lowest value (-Infinity for floats). Unspecified for a NaN. */
export function maximum<T extends NumberType>(start: Index, end: Index, term: Term<T>): Value<T> {
  return fold("maximum", start, end, term)[0];
}

/** The smallest term. An empty range gives the type's highest value (Infinity for floats). Unspecified for a NaN. */
export function minimum<T extends NumberType>(start: Index, end: Index, term: Term<T>): Value<T> {
  return fold("minimum", start, end, term)[0];
}

/** The first of the largest terms. The index is -1 for an empty range, and otherwise always lies in the range. */
export function argMax<T extends NumberType>(start: Index, end: Index, term: Term<T>): Extreme<T> {
  const [value, index] = fold("argMax", start, end, term);
  return { index, value };
}

/** The first of the smallest terms. The index is -1 for an empty range, and otherwise always lies in the range. */
export function argMin<T extends NumberType>(start: Index, end: Index, term: Term<T>): Extreme<T> {
  const [value, index] = fold("argMin", start, end, term);
  return { index, value };
}

/**
 * Reduces a range to several values at once. `term` gives a list of values for each index, and `combine` merges two
 * such lists. `combine` must be associative and commutative, and may not store. Combining a list with `identity` must
 * give that list.
 */
export function reduce<const V extends readonly Value<ValueType>[]>(
  start: Index,
  end: Index,
  identity: V,
  term: (index: Value<"int32">) => V,
  combine: (a: V, b: V) => V,
): V {
  const range = new RangeBuilder("reduce", start, end);
  if (!Array.isArray(identity) || identity.length === 0) {
    throw invalid("the identity of reduce()", 'an array of values, such as [constant("float32", 0)]', identity);
  }
  const neutral = Array.from(identity, (item) => range.valueOf(item, "each item of the identity of reduce()"));
  const count = neutral.length;
  const listOf = (name: string, result: unknown): Node[] => {
    if (!Array.isArray(result) || result.length !== count) {
      throw invalid(`what ${name} gives`, `an array of ${count}, as the identity is`, result);
    }
    return neutral.map(({ type }, at) => operandOf(range.tracer, type, result[at], `item ${at} of what ${name} gives`));
  };
  const step = range.region("term", [indexValue()], (name, [index]) =>
    listOf(name, runBody(name, term, index as Value<"int32">)),
  );
  const parameters = [...neutral, ...neutral].map(({ type }) => boundValue(type));
  const combination = range.region("combine function", parameters, (name, args: readonly Value<ValueType>[]) =>
    listOf(name, runBody(name, combine, args.slice(0, count) as never, args.slice(count) as never)),
  );
  return range.finish([step, combination], neutral) as never;
}

/**
 * A prefix sum. `each` gets every index, with the sum of the terms up to and including that index's own. Returns the
 * whole sum. `term` may not store.
 */
export function scan<T extends NumberType>(
  start: Index,
  end: Index,
  term: Term<T>,
  each: (index: Value<"int32">, sumSoFar: Value<T>) => void,
): Value<T> {
  const range = new RangeBuilder("scan", start, end);
  const step = range.term(term);
  const { type } = yieldOf(step)[0] as Node;
  const visit = range.region("each function", [indexValue(), boundValue(type)], (name, [index, sumSoFar]) => {
    runBody(name, each, index as Value<"int32">, sumSoFar as Value<T>);
    return [];
  });
  return range.finish<T>([step, visit])[0] as Value<T>;
}

/** A loop whose steps are independent, and may run at the same time. */
export function parallel(start: Index, end: Index, body: (index: Value<"int32">) => void): void {
  const range = new RangeBuilder("parallel", start, end);
  const step = range.region("body", [indexValue()], (name, [index]) => {
    runBody(name, body, index as Value<"int32">);
    return [];
  });
  range.finish([step]);
}
