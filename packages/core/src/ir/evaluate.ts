// What each arithmetic operation means, on host scalars. Constant folding and the interpreter both use it.

import { DTYPE_TRAITS } from "../base/dtype.ts";
import type { IrValue, ValueType } from "./program.ts";
import { isBig, isFloat, type Scalar } from "./types.ts";

/** Takes a scalar for each operand. */
export type Evaluator = (a: Scalar, b: Scalar, c: Scalar) => Scalar;

// JavaScript's operators take two numbers or two bigints alike, which TypeScript's types cannot say.
type Table = Partial<Record<IrValue["op"], (a: never, b: never, c: never) => Scalar | boolean>>;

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
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  pow: (a, b) => (a === 1 ? 1 : a ** b),
  round(a) {
    const up = Math.round(a);
    return up - a === 0.5 && up % 2 ? up - 1 : up;
  },
};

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

function exactOperation(op: IrValue["op"], from: ValueType, to: ValueType): Table["add"] {
  if (op === "cast") return caster(from, to);
  if (op === "bitcast") return bitcaster(from, to);
  if (op === "select") return (condition, yes, no) => (condition ? yes : no);
  if (isFloat(from)) return FLOAT[op] ?? COMMON[op] ?? Math[op as "sqrt"];
  return (isBig(from) ? BIG : SMALL)[op] ?? INTEGER[op] ?? COMMON[op];
}

/** The function that computes a value from its operands; undefined for one that depends on anything else. */
export function evaluatorOf({ op, type, operands: [first] }: IrValue): Evaluator | undefined {
  const exact = first && (exactOperation(op, first.type, type) as Evaluator | undefined);
  const narrow = NARROW[type] as (value: Scalar) => Scalar;
  return exact && ((a, b, c) => narrow(exact(a, b, c)));
}
