// Random values. Every float operation here is exact, so fusing a multiply and an add changes nothing.
// Those that round are in cancelling.ts.

import type * as KernelApi from "@halyard/core/kernel";
import type { Index, Value, ValueType } from "@halyard/core/kernel";
import type { Random } from "../../../harness/random.ts";
import type { InexactOp } from "../accuracy.ts";
import { isFloat } from "../elements.ts";
import { FLOAT_BOUND, randomElement } from "./arrays.ts";

/** The functions that a body is written in: the real ones, or any others with their meaning. */
export type Language = Pick<typeof KernelApi, "breakIf" | "constant" | "loop" | "select" | "variable" | "when">;

export type AnyValue = Value<ValueType>;

const ARITHMETIC = ["add", "sub", "mul", "div", "rem", "min", "max", "and", "or", "xor", "shl", "shr"] as const;
const ROUNDINGS = ["floor", "ceil", "trunc", "round"] as const;

/** Makes values from those that are in scope. */
export class Expressions {
  readonly language: Language;
  readonly random: Random;
  readonly types: readonly ValueType[];
  readonly values: AnyValue[];

  constructor(language: Language, random: Random, types: readonly ValueType[], values: readonly AnyValue[]) {
    this.language = language;
    this.random = random;
    this.types = types;
    this.values = [...values];
  }

  /** One that is in scope, more often a recent one. */
  pick<T extends ValueType>(type: T): Value<T> {
    const { random } = this;
    const candidates = this.values.filter((value): value is Value<T> => value.type === type);
    if (candidates.length > 0 && random.chance(0.9)) return random.pick(candidates.slice(random.pick([0, -3])));
    if (random.chance(0.4)) return this.language.constant(type, randomElement(random, type));
    return this.convert(random.pick(this.values), type);
  }

  /** Brings a float back to a quarter within the bound. */
  tame<T extends ValueType>(value: Value<T>): Value<T> {
    if (!isFloat(value.type)) return value;
    return value.clamp(-FLOAT_BOUND, FLOAT_BOUND).mul(4)[this.random.pick(ROUNDINGS)]().div(4);
  }

  convert<T extends ValueType>(value: AnyValue, type: T): Value<T> {
    const { random } = this;
    if (isFloat(value.type)) {
      return (isFloat(type) ? value : value.mul(2 ** random.pick([0, 0, 3, 26, 58]))).cast(type);
    }
    return this.tame((isFloat(type) && value.type !== "bool" && random.chance(0.8) ? value.rem(61) : value).cast(type));
  }

  condition(): Value<"bool"> {
    const type = this.random.pick(this.types);
    const ops =
      type === "bool" ? (["eq", "ne", "and", "or", "xor"] as const) : (["lt", "le", "gt", "ge", "ne"] as const);
    const result = this.pick(type)[this.random.pick(ops)](this.#operand(type)) as Value<"bool">;
    return this.random.chance(0.2) ? result.not() : result;
  }

  /** A position in or near a dimension, in each of the forms that lowering can or cannot prove to be inside. */
  index(size: Value<"int32">, point: readonly Value<"int32">[]): Index {
    const { random } = this;
    const any = this.pick("int32");
    const own = random.pick(point);
    const last = size.sub(1);
    return random.pick<() => Index>([
      () => own,
      () => own,
      () => own.add(random.integer(-2, 2)),
      () => own.mul(random.integer(-1, 3)).add(random.integer(0, 2)),
      () => random.integer(-1, 4),
      () => any,
      () => any.rem(size.add(2)),
      () => any.and(random.pick([1, 3, 7, -2])),
      () => any.clamp(random.pick([0, 0, -1]), last),
      () => any.min(last).max(random.pick([0, 0, 1])),
      () =>
        any
          .clamp(0, last)
          .add(1)
          .min(random.pick([last, size])),
      () => random.pick([own, any]).min(random.pick([last, 2])),
    ])();
  }

  /** A new value of any type. */
  next(): AnyValue {
    const { random } = this;
    const type = random.pick(this.types);
    if (random.chance(0.15)) return this.convert(random.pick(this.values), type);
    if (random.chance(0.15)) return this.language.select(this.condition(), this.pick(type), this.#operand(type));
    if (type === "bool") return this.condition();
    return isFloat(type) ? this.#float(type) : this.#integer(type);
  }

  /** A float32 that is only near the true value, and so must not be used further. */
  inexact(op: InexactOp): Value<"float32"> {
    const value = this.pick("float32");
    const positive = this.pick("float32").abs().add(0.25);
    if (op === "div") return value.div(positive);
    if (op === "pow") return positive.pow(value.div(16));
    return op === "log" || op === "sqrt" ? positive[op]() : value.div(8)[op]();
  }

  #operand(type: ValueType): AnyValue | number | bigint {
    return this.random.chance(0.3) ? randomElement(this.random, type) : this.pick(type);
  }

  #integer(type: ValueType): AnyValue {
    const { random } = this;
    const value = this.pick(type);
    if (random.chance(0.15)) return value[random.pick(["neg", "abs", "not"] as const)]();
    // Compilers have their own code for these constants.
    if (random.chance(0.2)) return value[random.pick(["div", "rem", "mul"] as const)](random.pick([2, 3, 4, 10, 16]));
    if (random.chance(0.85)) return value[random.pick(ARITHMETIC)](this.#operand(type));
    const width = type.slice(-2);
    const source = this.pick(random.pick(this.types.filter((other) => other.endsWith(width))));
    // A GPU may lose the sign of a zero, and no quarter plus an eighth is one.
    return (isFloat(source.type) ? source.add(0.125) : source).bitcast(type);
  }

  #float(type: ValueType): AnyValue {
    const { random } = this;
    const value = this.pick(type);
    return random.pick<() => AnyValue>([
      () => value[random.pick(["neg", "abs", ...ROUNDINGS] as const)](),
      () => value[random.pick(["min", "max"] as const)](this.#operand(type)),
      () => value.rem(random.pick([0.5, 2, -4, 16])),
      () => this.tame(value[random.pick(["add", "sub"] as const)](this.#operand(type))),
      () => this.tame(value.mul(this.#operand(type)).div(32).add(this.#operand(type))),
    ])();
  }
}
