// What each arithmetic operation means, on host scalars. Constant folding and the interpreter both use it.

import { DTYPE_TRAITS } from "../base/dtype.ts";
import { unreachable } from "../base/error.ts";
import { FLOAT16 } from "../base/half.ts";
import type { Node } from "./nodes.ts";
import type { ValueType } from "./program.ts";
import { bitsOf, isBig, isFloat, type Scalar } from "./types.ts";

/** Takes a scalar for each operand. */
export type Evaluator = (a: Scalar, b: Scalar, c: Scalar) => Scalar;

// JavaScript's operators take two numbers or two bigints alike, which TypeScript's types cannot say.
type Table = Partial<Record<Node["op"], (a: never, b: never, c: never) => Scalar | boolean>>;

const COMMON: Record<string, (a: number, b: number) => number | boolean> = {
  neg: (a) => -a,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

const INTEGER: typeof COMMON = {
  abs: (a) => (a < 0 ? -a : a),
  not: (a) => ~a,
  div: (a, b) => (b ? a / b : a),
  rem: (a, b) => (b ? a % b : b),
  min: (a, b) => (a - b < 0 ? a : b),
  max: (a, b) => (a - b > 0 ? a : b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

/** For integers that are numbers. */
const SMALL: Table = {
  mul: Math.imul,
  shl: (a: number, b: number) => a << b,
  // An int32 is never above 2^31 - 1, and a uint32 never negative, so the value says which shift it needs.
  shr: (a: number, b: number) => (a < 0 ? a >> b : a >>> b),
};

/** For integers that are bigints. */
const BIG: Table = {
  shl: (a: bigint, b: bigint) => a << (b & 63n),
  shr: (a: bigint, b: bigint) => a >> (b & 63n),
};

const FLOAT: typeof COMMON = {
  abs: Math.abs,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
  round(a) {
    const up = Math.round(a);
    return up - a === 0.5 && up % 2 ? up - 1 : up;
  },
  rsqrt: (a) => 1 / Math.sqrt(a),
  exp2: (a) => 2 ** a,
  erf,
};

/** By the series 2/√π · e^(-x²) · Σ 2ⁿ x^(2n+1) / (2n+1)!!, whose terms have one sign, so nothing cancels. */
function erf(x: number): number {
  if (Math.abs(x) >= 6) return Math.sign(x);
  let total = x;
  for (let n = 1, term = x; Math.abs(term) > Math.abs(total) * 2 ** -56; n++) {
    term *= (2 * x * x) / (2 * n + 1);
    total += term;
  }
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * total;
}

/** The binary digits of an integer, without leading zeros. */
function digitsOf(value: Scalar, type: ValueType): string {
  return value ? BigInt.asUintN(bitsOf(type), BigInt(value)).toString(2) : "";
}

function dot(count: number, unsigned: boolean): Evaluator {
  const bits = 32 / count;
  const field = (word: Scalar, position: number) => {
    const atTop = (word as number) << (32 - bits * (position + 1));
    return unsigned ? atTop >>> (32 - bits) : atTop >> (32 - bits);
  };
  return (a, b, addend) => {
    let total = addend as number;
    for (let position = 0; position < count; position++) total += field(a, position) * field(b, position);
    return total;
  };
}

/** Brings an exact result into each type. */
const NARROW: Record<ValueType, (value: never) => Scalar> = {
  bool: (value: number) => value & 1,
  int32: (value: number) => value | 0,
  uint32: (value: number) => value >>> 0,
  int64: (value: bigint) => BigInt.asIntN(64, value),
  uint64: (value: bigint) => BigInt.asUintN(64, value),
  float32: Math.fround,
  float64: Number,
};

/** Rounds to odd where a float64 is too short, so that a second rounding to float32 does no harm. */
function keepSticky(value: bigint): number {
  if (Number.isSafeInteger(Number(value))) return Number(value);
  return Number((value >> 11n) | (value & 2047n ? 1n : 0n)) * 2048;
}

function caster(from: ValueType, to: ValueType): (value: never) => Scalar {
  if (isFloat(to)) return isBig(from) && to === "float32" ? keepSticky : Number;
  if (!isFloat(from)) return isBig(to) ? BigInt : isBig(from) ? (value: bigint) => Number(value & 0xffffffffn) : Number;
  const { kind, bytes } = DTYPE_TRAITS[to];
  const end = 2 ** (bytes * 8 - (kind === "int" ? 1 : 0));
  const lowest = kind === "int" ? -end : 0;
  return (value: number) => {
    const whole = Math.min(Math.max(Math.trunc(value) || 0, lowest), end);
    const excess = whole === end ? 1 : 0;
    return isBig(to) ? BigInt(whole) - BigInt(excess) : whole - excess;
  };
}

function bitcaster(from: ValueType, to: ValueType): (value: never) => Scalar {
  const source = new DTYPE_TRAITS[from].HostArray(1);
  const result = new DTYPE_TRAITS[to].HostArray(source.buffer, 0, 1);
  return (value) => {
    source[0] = value;
    return result[0] as Scalar;
  };
}

/** The result before it is brought into its type; undefined for a value that depends on more than its operands. */
function exactOperation(value: Node): Table["add"] {
  const { op, type } = value;
  const from = value.operands[0]?.type ?? type;
  switch (op) {
    case "constant":
    case "scalar":
    case "gridIndex":
    case "loopIndex":
    case "localIndex":
    case "threadIndex":
    case "subgroupSize":
    case "bound":
    case "size":
    case "offset":
    case "inside":
    case "get":
    case "load":
    case "loadPacked":
    case "loadChannel":
    case "atomicAdd":
    case "atomicMin":
    case "atomicMax":
    case "compareExchange":
    case "shuffle":
      return undefined;
    case "cast":
      return caster(from, type);
    case "bitcast":
      return bitcaster(from, type);
    case "decodeFloat16":
      return (bits: number) => FLOAT16.decode(bits & 0xffff);
    case "encodeFloat16":
      return FLOAT16.encode;
    case "select":
      return (condition, yes, no) => (condition ? yes : no);
    case "multiplyAdd":
      return (a: number, b: number, addend: number) => a * b + addend;
    case "dot":
      return dot(value.count, value.unsigned);
    case "mulHigh":
      return (a: number, b: number) => Number((BigInt(a) * BigInt(b)) >> 32n);
    case "countOneBits":
      return (a) => (isBig(type) ? BigInt : Number)(digitsOf(a, type).replaceAll("0", "").length);
    case "countLeadingZeros":
      return (a) => (isBig(type) ? BigInt : Number)(bitsOf(type) - digitsOf(a, type).length);
    case "floor":
    case "ceil":
    case "trunc":
    case "sqrt":
    case "exp":
    case "expm1":
    case "log":
    case "log2":
    case "log1p":
    case "sin":
    case "cos":
    case "tan":
    case "asin":
    case "acos":
    case "atan2":
    case "tanh":
      return Math[op];
    case "round":
    case "pow":
    case "rsqrt":
    case "exp2":
    case "erf":
      return FLOAT[op];
    case "neg":
    case "abs":
    case "not":
    case "add":
    case "sub":
    case "mul":
    case "div":
    case "rem":
    case "min":
    case "max":
    case "and":
    case "or":
    case "xor":
    case "shl":
    case "shr":
    case "eq":
    case "ne":
    case "lt":
    case "le":
    case "gt":
    case "ge":
      return (isFloat(from) ? FLOAT[op] : ((isBig(from) ? BIG : SMALL)[op] ?? INTEGER[op])) ?? COMMON[op];
    default:
      return unreachable(op);
  }
}

/** The function that computes a value from its operands; undefined for one that depends on anything else. */
export function evaluatorOf(value: Node): Evaluator | undefined {
  const exact = exactOperation(value) as Evaluator | undefined;
  const narrow = NARROW[value.type] as (value: Scalar) => Scalar;
  return exact && ((a, b, c) => narrow(exact(a, b, c)));
}
