// The table of operations. The builder's checks, the verifier and the passes all read it, so none of them guesses
// what an operation does from a statement's shape.

import type { Op } from "./nodes.ts";
import type { ValueType } from "./program.ts";
import { FLOAT_TYPES, INTEGER_TYPES, NUMBER_TYPES, VALUE_TYPES } from "./types.ts";

/**
 * The type of an operand or a result. "T" is one of the operation's `types`, the same throughout a statement.
 * "held" is what the statement's array loads as, or its variable holds.
 */
export type TypeRule = ValueType | "T" | "held" | "any";

export type Effect =
  /** The result depends on the operands alone, so the statement may move, repeat or go. */
  | "none"
  /** These three concern the statement's array, image or variable. An atomic "updates". */
  | "reads"
  | "writes"
  | "updates"
  /** It holds blocks, or leaves one. */
  | "steers"
  /** Other invocations take part, so it must stay under the conditions that it has. */
  | "communicates";

/** Which grid points are sure to get the same result. */
export type Uniformity =
  /** All, if they have the same operands. */
  | "follows"
  /** None: it depends on where it runs, or on state. */
  | "varies";

export interface Operation {
  readonly operands: readonly TypeRule[];
  /** The type of any further operands. */
  readonly rest?: TypeRule;
  /** Undefined where it is no value. */
  readonly result?: TypeRule;
  readonly types: readonly ValueType[];
  readonly effect: Effect;
  readonly uniformity: Uniformity;
  /** Whether swapping its two operands changes nothing. */
  readonly commutes?: boolean;
}

const BIT_TYPES: readonly ValueType[] = ["bool", ...INTEGER_TYPES];
const WORD_TYPES: readonly ValueType[] = ["int32", "uint32"];
const ATOMIC_TYPES: readonly ValueType[] = [...WORD_TYPES, "float32"];

function pure(operands: readonly TypeRule[], result: TypeRule, types = VALUE_TYPES): Operation {
  return { operands, result, types, effect: "none", uniformity: "follows" };
}

function impure(effect: Effect, operands: readonly TypeRule[], result?: TypeRule, types = VALUE_TYPES): Operation {
  return { operands, result, types, effect, uniformity: "varies" };
}

const unary = (types: readonly ValueType[]) => pure(["T"], "T", types);
const binary = (types: readonly ValueType[]) => pure(["T", "T"], "T", types);
const commutative = (types: readonly ValueType[]) => ({ ...binary(types), commutes: true });
const comparison = (types: readonly ValueType[]) => pure(["T", "T"], "bool", types);
const position = impure("none", [], "int32");
const atomic = impure("updates", ["int32", "bool", "held"], "T", ATOMIC_TYPES);

export const OPERATIONS: { readonly [O in Op]: Operation } = {
  constant: pure([], "T"),
  scalar: pure([], "T"),
  gridIndex: position,
  loopIndex: position,
  localIndex: position,
  threadIndex: position,
  subgroupSize: position,
  bound: impure("none", [], "T"),

  neg: unary(NUMBER_TYPES),
  abs: unary(NUMBER_TYPES),
  not: unary(BIT_TYPES),
  countOneBits: unary(INTEGER_TYPES),
  countLeadingZeros: unary(INTEGER_TYPES),
  floor: unary(FLOAT_TYPES),
  ceil: unary(FLOAT_TYPES),
  trunc: unary(FLOAT_TYPES),
  round: unary(FLOAT_TYPES),
  sqrt: unary(FLOAT_TYPES),
  rsqrt: unary(FLOAT_TYPES),
  exp: unary(FLOAT_TYPES),
  exp2: unary(FLOAT_TYPES),
  expm1: unary(FLOAT_TYPES),
  log: unary(FLOAT_TYPES),
  log2: unary(FLOAT_TYPES),
  log1p: unary(FLOAT_TYPES),
  sin: unary(FLOAT_TYPES),
  cos: unary(FLOAT_TYPES),
  tan: unary(FLOAT_TYPES),
  asin: unary(FLOAT_TYPES),
  acos: unary(FLOAT_TYPES),
  tanh: unary(FLOAT_TYPES),
  erf: unary(FLOAT_TYPES),

  add: commutative(NUMBER_TYPES),
  sub: binary(NUMBER_TYPES),
  mul: commutative(NUMBER_TYPES),
  div: binary(NUMBER_TYPES),
  rem: binary(NUMBER_TYPES),
  min: binary(NUMBER_TYPES),
  max: binary(NUMBER_TYPES),
  pow: binary(FLOAT_TYPES),
  atan2: binary(FLOAT_TYPES),
  mulHigh: commutative(WORD_TYPES),
  and: commutative(BIT_TYPES),
  or: commutative(BIT_TYPES),
  xor: commutative(BIT_TYPES),
  shl: binary(INTEGER_TYPES),
  shr: binary(INTEGER_TYPES),
  multiplyAdd: pure(["T", "T", "T"], "T", FLOAT_TYPES),
  dot: pure(["int32", "int32", "int32"], "int32"),

  eq: { ...comparison(VALUE_TYPES), commutes: true },
  ne: { ...comparison(VALUE_TYPES), commutes: true },
  lt: comparison(NUMBER_TYPES),
  le: comparison(NUMBER_TYPES),
  gt: comparison(NUMBER_TYPES),
  ge: comparison(NUMBER_TYPES),
  select: pure(["bool", "T", "T"], "T"),

  cast: pure(["T"], "any", NUMBER_TYPES),
  bitcast: pure(["T"], "any", NUMBER_TYPES),
  decodeFloat16: pure(["int32"], "float32"),
  encodeFloat16: pure(["float32"], "int32"),

  size: pure([], "int32"),
  offset: { ...pure([], "int32"), rest: "int32" },
  inside: { ...pure([], "bool"), rest: "int32" },

  load: impure("reads", ["int32", "bool"], "held"),
  loadPacked: impure("reads", ["int32", "bool"], "int32"),
  loadWords: impure("reads", ["int32"]),
  loadChannel: impure("reads", ["int32", "int32", "bool"], "float32"),
  store: impure("writes", ["int32", "bool", "held"]),
  storeWords: { ...impure("writes", ["int32"]), rest: "int32" },
  storePixel: { ...impure("writes", ["int32", "int32", "bool"]), rest: "float32" },
  reserve: impure("writes", []),
  atomicAdd: atomic,
  atomicMin: atomic,
  atomicMax: atomic,
  compareExchange: impure("updates", ["int32", "bool", "held", "held"], "T", WORD_TYPES),

  declare: impure("writes", ["held"]),
  get: impure("reads", [], "held"),
  set: impure("writes", ["held"]),

  when: impure("steers", ["bool"]),
  loop: impure("steers", ["int32", "int32"]),
  breakIf: impure("steers", ["bool"]),
  range: { ...impure("steers", ["int32", "int32"]), rest: "any" },
  yield: { ...impure("steers", []), rest: "any" },

  barrier: impure("communicates", []),
  shuffle: impure("communicates", ["T", "int32"], "T"),
};
