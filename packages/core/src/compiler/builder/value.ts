import { checkChoice } from "../../base/checks.ts";
import { DTYPE_TRAITS } from "../../base/dtype.ts";
import type { BinaryOp, ComparisonOp, IrValue, UnaryOp, ValueType } from "../../ir/program.ts";
import { FLOAT_TYPES, INTEGER_TYPES, NUMBER_TYPES, VALUE_TYPES } from "../../ir/types.ts";
import { checkScalar } from "../scalar.ts";
import { misuse, Recording, type Scope } from "./recording.ts";

/** A plain number takes the type of the value beside it; 0.5 beside an integer is an error. */
export type Operand<T extends ValueType> = Value<T> | number | bigint | boolean;

/** A position along one dimension. */
export type Index = Value<"int32"> | number;

const BIT_TYPES: readonly ValueType[] = ["bool", ...INTEGER_TYPES];

/** The IR of an operand that must have `type`. `name` says which operand it is. */
export function operandOf(recording: Recording, type: ValueType, operand: unknown, name: string): IrValue {
  if (!(operand instanceof Value)) return recording.constant(type, checkScalar(type, operand, name));
  recording.checkOpen(operand.scope, name);
  if (operand.type === type) return operand.ir;
  throw misuse(`${name} must be of type ${type}, but is of type ${operand.type}. Convert it with cast("${type}")`);
}

/** The recording in which `value` is about to be used for `op`. */
function recordingFor(op: string, types: readonly ValueType[], value: Value<ValueType>): Recording {
  const recording = Recording.current(`${op}()`);
  recording.checkOpen(value.scope, `the value before .${op}()`);
  if (types.includes(value.type)) return recording;
  throw misuse(`${op}() is for ${types.join(", ")}, but this value is of type ${value.type}. Convert it with cast()`);
}

function unary<T extends ValueType>(op: UnaryOp, types: readonly ValueType[], value: Value<T>): Value<T> {
  const recording = recordingFor(op, types, value);
  return Value.of(recording, recording.unary(op, value.ir));
}

function binary<T extends ValueType>(
  op: BinaryOp,
  types: readonly ValueType[],
  left: Value<T>,
  right: unknown,
): Value<T> {
  const recording = recordingFor(op, types, left);
  const other = operandOf(recording, left.type, right, `the operand of ${op}()`);
  return Value.of(recording, recording.binary(op, left.ir, other));
}

function compare(op: ComparisonOp, types: readonly ValueType[], left: Value<ValueType>, right: unknown): Value<"bool"> {
  const recording = recordingFor(op, types, left);
  const other = operandOf(recording, left.type, right, `the operand of ${op}()`);
  return Value.of(recording, recording.compare(op, left.ir, other));
}

/** An immutable value inside a kernel. Using it as a JavaScript number throws. */
export class Value<T extends ValueType> {
  /** What its arithmetic is done in. */
  readonly type: T;
  /** @internal */
  readonly ir: IrValue;
  /** @internal */
  readonly scope: Scope;

  private constructor(recording: Recording, ir: IrValue) {
    if (!(recording instanceof Recording)) throw misuse("a Value is made by constant(), and not with new");
    this.type = ir.type as T;
    this.ir = ir;
    this.scope = recording.scope;
  }

  /** @internal */
  static of<T extends ValueType>(recording: Recording, ir: IrValue): Value<T> {
    return new Value(recording, ir);
  }

  /** The sum. Integers wrap. */
  add(other: Operand<T>): Value<T> {
    return binary("add", NUMBER_TYPES, this, other);
  }

  /** The difference. Integers wrap. */
  sub(other: Operand<T>): Value<T> {
    return binary("sub", NUMBER_TYPES, this, other);
  }

  /** The product. Integers wrap. */
  mul(other: Operand<T>): Value<T> {
    return binary("mul", NUMBER_TYPES, this, other);
  }

  /** The quotient. For integers it truncates, and x / 0 is x. */
  div(other: Operand<T>): Value<T> {
    return binary("div", NUMBER_TYPES, this, other);
  }

  /** The remainder, with the dividend's sign. For integers x % 0 is 0. */
  rem(other: Operand<T>): Value<T> {
    return binary("rem", NUMBER_TYPES, this, other);
  }

  /** The smaller of the two. Unspecified for a NaN. */
  min(other: Operand<T>): Value<T> {
    return binary("min", NUMBER_TYPES, this, other);
  }

  /** The larger of the two. Unspecified for a NaN. */
  max(other: Operand<T>): Value<T> {
    return binary("max", NUMBER_TYPES, this, other);
  }

  /** `max(low)`, then `min(high)`. */
  clamp(low: Operand<T>, high: Operand<T>): Value<T> {
    return this.max(low).min(high);
  }

  /** The negative. Integers wrap. */
  neg(): Value<T> {
    return unary("neg", NUMBER_TYPES, this);
  }

  /** The magnitude. The lowest signed integer stays as it is. */
  abs(): Value<T> {
    return unary("abs", NUMBER_TYPES, this);
  }

  /** Rounds a float down. */
  floor(): Value<T> {
    return unary("floor", FLOAT_TYPES, this);
  }

  /** Rounds a float up. */
  ceil(): Value<T> {
    return unary("ceil", FLOAT_TYPES, this);
  }

  /** Rounds a float toward zero. */
  trunc(): Value<T> {
    return unary("trunc", FLOAT_TYPES, this);
  }

  /** Rounds a float to the nearest whole number, with ties to even. */
  round(): Value<T> {
    return unary("round", FLOAT_TYPES, this);
  }

  /** A float's square root. */
  sqrt(): Value<T> {
    return unary("sqrt", FLOAT_TYPES, this);
  }

  /** e to the power of a float. */
  exp(): Value<T> {
    return unary("exp", FLOAT_TYPES, this);
  }

  /** A float's natural logarithm. */
  log(): Value<T> {
    return unary("log", FLOAT_TYPES, this);
  }

  /** The sine of a float, in radians. */
  sin(): Value<T> {
    return unary("sin", FLOAT_TYPES, this);
  }

  /** The cosine of a float, in radians. */
  cos(): Value<T> {
    return unary("cos", FLOAT_TYPES, this);
  }

  /** A float's hyperbolic tangent. */
  tanh(): Value<T> {
    return unary("tanh", FLOAT_TYPES, this);
  }

  /** A float to a power. Unspecified for a negative base. */
  pow(exponent: Operand<T>): Value<T> {
    return binary("pow", FLOAT_TYPES, this, exponent);
  }

  /** The bitwise and of integers, or the logical one of bools. */
  and(other: Operand<T>): Value<T> {
    return binary("and", BIT_TYPES, this, other);
  }

  /** The bitwise or of integers, or the logical one of bools. */
  or(other: Operand<T>): Value<T> {
    return binary("or", BIT_TYPES, this, other);
  }

  /** The bitwise exclusive or of integers, or the logical one of bools. */
  xor(other: Operand<T>): Value<T> {
    return binary("xor", BIT_TYPES, this, other);
  }

  /** Flips every bit of an integer, or a bool. */
  not(): Value<T> {
    return unary("not", BIT_TYPES, this);
  }

  /** Shifts an integer left. The count is taken modulo the width. */
  shl(bits: Operand<T>): Value<T> {
    return binary("shl", INTEGER_TYPES, this, bits);
  }

  /** Shifts an integer right, keeping a signed one's sign. The count is taken modulo the width. */
  shr(bits: Operand<T>): Value<T> {
    return binary("shr", INTEGER_TYPES, this, bits);
  }

  /** `this == other` */
  eq(other: Operand<T>): Value<"bool"> {
    return compare("eq", VALUE_TYPES, this, other);
  }

  /** `this != other` */
  ne(other: Operand<T>): Value<"bool"> {
    return compare("ne", VALUE_TYPES, this, other);
  }

  /** `this < other` */
  lt(other: Operand<T>): Value<"bool"> {
    return compare("lt", NUMBER_TYPES, this, other);
  }

  /** `this <= other` */
  le(other: Operand<T>): Value<"bool"> {
    return compare("le", NUMBER_TYPES, this, other);
  }

  /** `this > other` */
  gt(other: Operand<T>): Value<"bool"> {
    return compare("gt", NUMBER_TYPES, this, other);
  }

  /** `this >= other` */
  ge(other: Operand<T>): Value<"bool"> {
    return compare("ge", NUMBER_TYPES, this, other);
  }

  /**
   * Converts the number. Between integers it wraps. From a float to an integer it truncates and saturates, and NaN
   * gives 0. A bool gives 0 or 1, and whatever is not zero gives true.
   */
  cast<U extends ValueType>(type: U): Value<U> {
    const recording = recordingFor("cast", VALUE_TYPES, this);
    return Value.of(recording, recording.cast(checkChoice(type, VALUE_TYPES, "the type of cast()"), this.ir));
  }

  /** The same bits as another type of the same width. */
  bitcast<U extends ValueType>(type: U): Value<U> {
    const recording = recordingFor("bitcast", NUMBER_TYPES, this);
    const sameWidth = NUMBER_TYPES.filter((other) => DTYPE_TRAITS[other].bytes === DTYPE_TRAITS[this.type].bytes);
    const checked = checkChoice(type, sameWidth, `the type of bitcast() from ${this.type}`);
    return Value.of(recording, recording.bitcast(checked, this.ir));
  }

  /** @internal */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return `Value<${this.type}>`;
    throw misuse(
      "a kernel's value has no number until the kernel runs, so JavaScript's operators cannot use it. " +
        "Write a.add(b) for a + b, a.lt(b) for a < b, and loop() for a loop that it bounds",
    );
  }
}
