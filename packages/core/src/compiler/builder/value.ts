import { checkChoice, INSPECT } from "../../base/checks.ts";
import type { BinaryOperation, UnaryOperation } from "../../ir/emitter.ts";
import type { Node, Op } from "../../ir/nodes.ts";
import { OPERATIONS } from "../../ir/operations.ts";
import type { ComparisonOp, ValueType } from "../../ir/program.ts";
import { bitsOf, FLOAT_TYPES, NUMBER_TYPES, VALUE_TYPES } from "../../ir/types.ts";
import { compareWithInfinity, expansionLength } from "../legalize/functions.ts";
import { checkScalar } from "../scalar.ts";
import { misuse, type Scope, Tracer } from "./tracer.ts";

/** A plain number takes the type of the value beside it; 0.5 beside an integer is an error. */
export type Operand<T extends ValueType> = Value<T> | PlainChoice | number | bigint | boolean;

/** What `select` gives for two whole numbers: an int32 that, as they would, takes any other type that is asked of it. */
export type PlainChoice = Value<"int32"> & { readonly isPlainChoice: true };

/** A position along one dimension. */
export type Index = Value<"int32"> | number;

declare const MAY_BE_FLOAT: unique symbol;

/** For a union of types, or a type parameter, this gives `any`. So only what is surely no float fails to be a `Float`. */
// biome-ignore lint/suspicious/noExplicitAny: no other type absorbs a union and is assignable to `true`
type MayBeFloat = Record<"float32" | "float64", any> & Record<Exclude<ValueType, "float32" | "float64">, false>;

/** What the functions of floats are called on. Convert an integer with `cast` first. */
interface Float {
  readonly [MAY_BE_FLOAT]: true;
}

/** The IR of an operand that must have `type`. `name` says which operand it is. */
export function operandOf(tracer: Tracer, type: ValueType, operand: unknown, name: string): Node {
  if (!(operand instanceof Value)) {
    checkNoVariable(operand, name);
    return tracer.constant(type, checkScalar(type, operand, name));
  }
  tracer.checkOpen(operand.scope, name);
  if (operand.type === type) return operand.ir;
  if (operand.retype !== undefined) return operand.retype(type);
  throw misuse(`${name} must be of type ${type}, but is of type ${operand.type}. Convert it with cast("${type}")`);
}

export function checkNoVariable(operand: unknown, name: string): void {
  if (Object(operand)[Symbol.toStringTag] !== "Variable") return;
  throw misuse(`${name} is a variable(), and not its value. Write total.get() for what the variable total holds`);
}

/** The tracer in which `value` is about to be used for `method`, which takes these types. */
function tracerFor(method: string, types: readonly ValueType[], value: Value<ValueType>): Tracer {
  const tracer = Tracer.current(`${method}()`);
  tracer.checkOpen(value.scope, `the value before .${method}()`);
  if (types.includes(value.type)) return tracer;
  throw misuse(
    `${method}() is for ${types.join(", ")}, but this value is of type ${value.type}. Convert it with cast()`,
  );
}

function unary<T extends ValueType>(op: UnaryOperation, value: Value<T>): Value<T> {
  const tracer = tracerFor(op, OPERATIONS[op].types, value);
  tracer.charge(expansionLength(op));
  return Value.of(tracer, tracer.unary(op, value.ir));
}

function operandsOf(op: Op, given: Value<ValueType>, right: unknown): [Tracer, left: Node, right: Node] {
  const takesRightType = given.retype !== undefined && right instanceof Value && right.retype === undefined;
  const left = takesRightType ? retyped(given, right.type, `the value before .${op}()`) : given;
  const tracer = tracerFor(op, OPERATIONS[op].types, left);
  tracer.charge(expansionLength(op));
  return [tracer, left.ir, operandOf(tracer, left.type, right, `the operand of ${op}()`)];
}

function retyped(value: Value<ValueType>, type: ValueType, name: string): Value<ValueType> {
  const tracer = Tracer.current(name);
  return Value.of(tracer, operandOf(tracer, type, value, name));
}

function binary<T extends ValueType>(op: BinaryOperation, left: Value<T>, right: unknown): Value<T> {
  const [tracer, ...operands] = operandsOf(op, left, right);
  return Value.of(tracer, tracer.binary(op, ...operands));
}

function compare(op: ComparisonOp, left: Value<ValueType>, right: unknown): Value<"bool"> {
  const [tracer, ...operands] = operandsOf(op, left, right);
  return Value.of(tracer, tracer.compare(op, ...operands));
}

/** An immutable value inside a kernel. Using it as a JavaScript number throws. */
export class Value<T extends ValueType> {
  /** What its arithmetic is done in. */
  readonly type: T;
  /**
   * Only for the type checker.
   *
   * @hidden
   */
  declare readonly [MAY_BE_FLOAT]: MayBeFloat[T];
  /** @internal */
  readonly ir: Node;
  /** @internal */
  readonly scope: Scope;
  /** @internal For a choice between plain numbers: makes the same choice in another type. */
  readonly retype: ((type: ValueType) => Node) | undefined;

  private constructor(tracer: Tracer, ir: Node, retype: Value<T>["retype"]) {
    if (!(tracer instanceof Tracer)) throw misuse("a Value is made by constant(), and not with new");
    this.type = ir.type as T;
    this.ir = ir;
    this.scope = tracer.scope;
    this.retype = retype;
  }

  /** @internal */
  static of<T extends ValueType>(tracer: Tracer, ir: Node, retype?: Value<T>["retype"]): Value<T> {
    return new Value(tracer, ir, retype);
  }

  /** The sum. Integers wrap. */
  add(other: Operand<T>): Value<T> {
    return binary("add", this, other);
  }

  /** The difference. Integers wrap. */
  sub(other: Operand<T>): Value<T> {
    return binary("sub", this, other);
  }

  /** The product. Integers wrap. */
  mul(other: Operand<T>): Value<T> {
    return binary("mul", this, other);
  }

  /** The quotient. For integers it truncates, and x / 0 is x. */
  div(other: Operand<T>): Value<T> {
    return binary("div", this, other);
  }

  /** The remainder, with the dividend's sign. For integers x % 0 is 0. */
  rem(other: Operand<T>): Value<T> {
    return binary("rem", this, other);
  }

  /** The smaller of the two. Unspecified for a NaN. */
  min(other: Operand<T>): Value<T> {
    return binary("min", this, other);
  }

  /** The larger of the two. Unspecified for a NaN. */
  max(other: Operand<T>): Value<T> {
    return binary("max", this, other);
  }

  /** `max(low)`, then `min(high)`. */
  clamp(low: Operand<T>, high: Operand<T>): Value<T> {
    return this.max(low).min(high);
  }

  /** The negative. Integers wrap. */
  neg(): Value<T> {
    return unary("neg", this);
  }

  /** The magnitude. The lowest signed integer stays as it is. */
  abs(): Value<T> {
    return unary("abs", this);
  }

  /** Rounds a float down. */
  floor(this: Value<T> & Float): Value<T> {
    return unary("floor", this);
  }

  /** Rounds a float up. */
  ceil(this: Value<T> & Float): Value<T> {
    return unary("ceil", this);
  }

  /** Rounds a float toward zero. */
  trunc(this: Value<T> & Float): Value<T> {
    return unary("trunc", this);
  }

  /** Rounds a float to the nearest whole number, with ties to even. */
  round(this: Value<T> & Float): Value<T> {
    return unary("round", this);
  }

  /** A float's square root. */
  sqrt(this: Value<T> & Float): Value<T> {
    return unary("sqrt", this);
  }

  /** 1 divided by a float's square root. */
  rsqrt(this: Value<T> & Float): Value<T> {
    return unary("rsqrt", this);
  }

  /** e to the power of a float. */
  exp(this: Value<T> & Float): Value<T> {
    return unary("exp", this);
  }

  /** 2 to the power of a float. */
  exp2(this: Value<T> & Float): Value<T> {
    return unary("exp2", this);
  }

  /** `exp() - 1`, accurate near 0 too. */
  expm1(this: Value<T> & Float): Value<T> {
    return unary("expm1", this);
  }

  /** A float's natural logarithm. */
  log(this: Value<T> & Float): Value<T> {
    return unary("log", this);
  }

  /** A float's logarithm to base 2. */
  log2(this: Value<T> & Float): Value<T> {
    return unary("log2", this);
  }

  /** The natural logarithm of 1 plus a float, accurate near 0 too. */
  log1p(this: Value<T> & Float): Value<T> {
    return unary("log1p", this);
  }

  /** The sine of a float, in radians. */
  sin(this: Value<T> & Float): Value<T> {
    return unary("sin", this);
  }

  /** The cosine of a float, in radians. */
  cos(this: Value<T> & Float): Value<T> {
    return unary("cos", this);
  }

  /** The tangent of a float, in radians. */
  tan(this: Value<T> & Float): Value<T> {
    return unary("tan", this);
  }

  /** The angle from -π/2 to π/2 whose sine is this float. */
  asin(this: Value<T> & Float): Value<T> {
    return unary("asin", this);
  }

  /** The angle from 0 to π whose cosine is this float. */
  acos(this: Value<T> & Float): Value<T> {
    return unary("acos", this);
  }

  /** The angle of the point (x, this), from -π to π. */
  atan2(this: Value<T> & Float, x: Operand<T>): Value<T> {
    return binary("atan2", this, x);
  }

  /** A float's hyperbolic tangent. */
  tanh(this: Value<T> & Float): Value<T> {
    return unary("tanh", this);
  }

  /** The error function of a float. */
  erf(this: Value<T> & Float): Value<T> {
    return unary("erf", this);
  }

  /** A float to a power, as in C. It is exact where the result is a whole number below 2^24. */
  pow(this: Value<T> & Float, exponent: Operand<T>): Value<T> {
    return binary("pow", this, exponent);
  }

  /** Whether a float is NaN. It looks at the bits, so it holds on every device. */
  isNaN(this: Value<T> & Float): Value<"bool"> {
    const tracer = tracerFor("isNaN", FLOAT_TYPES, this);
    return Value.of(tracer, compareWithInfinity(tracer, "gt", this.ir));
  }

  /** Whether a float is Infinity or -Infinity. It looks at the bits, so it holds on every device. */
  isInfinite(this: Value<T> & Float): Value<"bool"> {
    const tracer = tracerFor("isInfinite", FLOAT_TYPES, this);
    return Value.of(tracer, compareWithInfinity(tracer, "eq", this.ir));
  }

  /** The bitwise and of integers, or the logical one of bools. */
  and(other: Operand<T>): Value<T> {
    return binary("and", this, other);
  }

  /** The bitwise or of integers, or the logical one of bools. */
  or(other: Operand<T>): Value<T> {
    return binary("or", this, other);
  }

  /** The bitwise exclusive or of integers, or the logical one of bools. */
  xor(other: Operand<T>): Value<T> {
    return binary("xor", this, other);
  }

  /** Flips every bit of an integer, or a bool. */
  not(): Value<T> {
    return unary("not", this);
  }

  /** Shifts an integer left. The count is taken modulo the width. */
  shl(bits: Operand<T>): Value<T> {
    return binary("shl", this, bits);
  }

  /** Shifts an integer right, keeping a signed one's sign. The count is taken modulo the width. */
  shr(bits: Operand<T>): Value<T> {
    return binary("shr", this, bits);
  }

  /** How many bits of an integer are set. */
  countOneBits(): Value<T> {
    return unary("countOneBits", this);
  }

  /** How many zeros come before an integer's highest set bit; for 0, its width. */
  countLeadingZeros(): Value<T> {
    return unary("countLeadingZeros", this);
  }

  /** The upper half of the full product, for int32 and uint32. */
  mulHigh(other: Operand<T>): Value<T> {
    return binary("mulHigh", this, other);
  }

  /** `this == other` */
  eq(other: Operand<T>): Value<"bool"> {
    return compare("eq", this, other);
  }

  /** `this != other` */
  ne(other: Operand<T>): Value<"bool"> {
    return compare("ne", this, other);
  }

  /** `this < other` */
  lt(other: Operand<T>): Value<"bool"> {
    return compare("lt", this, other);
  }

  /** `this <= other` */
  le(other: Operand<T>): Value<"bool"> {
    return compare("le", this, other);
  }

  /** `this > other` */
  gt(other: Operand<T>): Value<"bool"> {
    return compare("gt", this, other);
  }

  /** `this >= other` */
  ge(other: Operand<T>): Value<"bool"> {
    return compare("ge", this, other);
  }

  /**
   * Converts the number. Between integers it wraps. From a float to an integer it truncates and saturates, and NaN
   * gives 0. A bool gives 0 or 1, and whatever is not zero gives true.
   */
  cast<U extends ValueType>(type: U): Value<U> {
    const tracer = tracerFor("cast", VALUE_TYPES, this);
    return Value.of(tracer, tracer.cast(checkChoice(type, VALUE_TYPES, "the type of cast()"), this.ir));
  }

  /** The same bits as another type of the same width. */
  bitcast<U extends ValueType>(type: U): Value<U> {
    const tracer = tracerFor("bitcast", NUMBER_TYPES, this);
    const sameWidth = NUMBER_TYPES.filter((other) => bitsOf(other) === bitsOf(this.type));
    const checked = checkChoice(type, sameWidth, `the type of bitcast() from ${this.type}`);
    return Value.of(tracer, tracer.bitcast(checked, this.ir));
  }

  /** @internal What `console.log` shows. */
  [INSPECT](): string {
    return `Value<${this.type}> (it has no number until the kernel runs: use print() to see it then)`;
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
