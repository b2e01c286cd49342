// Float functions in terms of arithmetic, `exp`, `log`, `sqrt`, `sin` and `cos`. Where a device's own function would
// lose the result to cancellation, a series takes its place, cut where its error falls below the format's precision.

import type { Emitter, Input } from "../../ir/emitter.ts";
import type { FunctionOp, Node, Op } from "../../ir/nodes.ts";
import { bitsOf, signedOf } from "../../ir/types.ts";
import { interpolate, scaledErfc } from "./fitting.ts";

const isWide = (x: Node) => bitsOf(x.type) === 64;
const fractionBitsOf = (x: Node) => (isWide(x) ? 52 : 23);
const biasOf = (x: Node) => (isWide(x) ? 1023 : 127);
const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/** Compares a float's magnitude with infinity's, on bits: "eq" finds the infinities, and "gt" NaN. */
export function compareWithInfinity(out: Emitter, op: "eq" | "gt", x: Node): Node {
  // The sign is shifted out. For a float64 that is done on a uint64, which a device with float64 is taken to have.
  const bits = out.shl(out.bitcast(isWide(x) ? "uint64" : "uint32", x), 1);
  return out.compare(op, bits, isWide(x) ? 0x7ffn << 53n : 0xff * 2 ** 24);
}

/** The sum of `coefficient(k) * x^k` over `count` terms. */
function polynomial(out: Emitter, x: Node, count: number, coefficient: (k: number) => number): Node {
  let total = out.constant(x.type, coefficient(count - 1));
  for (let k = count - 2; k >= 0; k--) {
    total = out.emit({ op: "multiplyAdd", type: x.type, operands: [total, x, out.constant(x.type, coefficient(k))] });
  }
  return total;
}

function hasSignBit(out: Emitter, x: Node): Node {
  return out.compare("lt", out.bitcast(signedOf(x.type), x), 0);
}

function withSignOf(out: Emitter, signed: Node, magnitude: Node): Node {
  return out.select(hasSignBit(out, signed), out.unary("neg", magnitude), magnitude);
}

/** Unlike `min`, it keeps a NaN. */
function atMost(out: Emitter, x: Node, limit: number): Node {
  return out.select(out.compare("gt", x, limit), limit, x);
}

/** 2^n, for an integer of the float's width that is in the normal range. */
function powerOfTwo(out: Emitter, like: Node, n: Node): Node {
  return out.bitcast(like.type, out.shl(out.add(n, biasOf(like)), fractionBitsOf(like)));
}

/** Exact at whole numbers. 2^n comes as two factors, so that the last product overflows or turns subnormal as 2^x does. */
function exp2(out: Emitter, x: Node): Node {
  const limit = 1.5 * (biasOf(x) + 1);
  const clamped = out.select(out.compare("lt", x, -limit), -limit, atMost(out, x, limit));
  const whole = out.unary("round", clamped);
  const n = out.cast(signedOf(x.type), whole);
  const half = out.shr(n, 1);
  const fraction = out.unary("exp", out.mul(out.sub(clamped, whole), Math.LN2));
  return out.mul(out.mul(fraction, powerOfTwo(out, x, half)), powerOfTwo(out, x, out.sub(n, half)));
}

/** log(1 + f), where 1 + f is from √½ to √2. With s = f / (2 + f), that is f - s (f - 2s²/3 - 2s⁴/5 - …). */
function logNearOne(out: Emitter, f: Node): Node {
  const s = out.div(f, out.add(f, 2));
  const square = out.mul(s, s);
  const series = polynomial(out, square, isWide(f) ? 10 : 4, (k) => 2 / (2 * k + 3));
  return out.sub(f, out.mul(s, out.sub(f, out.mul(square, series))));
}

/** Exact at powers of two. */
function log2(out: Emitter, x: Node): Node {
  const [fractionBits, integers] = [fractionBitsOf(x), signedOf(x.type)];
  const isSubnormal = out.compare("lt", x, 2 ** (1 - biasOf(x)));
  const bits = out.bitcast(integers, out.select(isSubnormal, out.mul(x, 2 ** fractionBits), x));
  // Counted from √½, the exponent field steps at √2.
  const exponent = out.shr(out.sub(bits, out.bitcast(integers, out.constant(x.type, Math.SQRT1_2))), fractionBits);
  const significand = out.bitcast(x.type, out.sub(bits, out.shl(exponent, fractionBits)));
  const whole = out.cast(x.type, out.select(isSubnormal, out.sub(exponent, fractionBits), exponent));
  const usual = out.add(whole, out.mul(logNearOne(out, out.sub(significand, 1)), Math.LOG2E));
  const isUsual = out.and(out.compare("gt", x, 0), out.unary("not", compareWithInfinity(out, "eq", x)));
  return out.select(isUsual, usual, out.select(out.compare("eq", x, 0), -Infinity, out.unary("sqrt", x)));
}

function log1p(out: Emitter, x: Node): Node {
  const isNear = out.and(out.compare("gt", x, Math.SQRT1_2 - 1), out.compare("lt", x, Math.SQRT2 - 1));
  return out.select(isNear, logNearOne(out, x), out.unary("log", out.add(x, 1)));
}

function expm1(out: Emitter, x: Node): Node {
  const series = polynomial(out, x, isWide(x) ? 18 : 11, (k) => 1 / factorial(k + 1));
  return out.select(out.compare("lt", out.unary("abs", x), 1), out.mul(x, series), out.sub(out.unary("exp", x), 1));
}

/** The angle is reduced to the first octant, and from there to within π/8 of 0 or of π/4. */
export function atan2(out: Emitter, y: Node, x: Node): Node {
  const float = (value: Input) => out.value(x.type, value);
  const [across, up] = [out.unary("abs", x), out.unary("abs", y)];
  const isSteep = out.compare("gt", up, across);
  const [low, high] = [out.select(isSteep, across, up), out.select(isSteep, up, across)];
  // The division would give NaN for two zeros, and for two infinities.
  const onDiagonal = out.select(out.compare("eq", high, 0), float(0), 1);
  const slope = out.select(out.compare("eq", low, high), onDiagonal, out.div(low, high));
  const isUpper = out.compare("gt", slope, Math.SQRT2 - 1);
  const t = out.select(isUpper, out.div(out.sub(slope, 1), out.add(slope, 1)), slope);
  const series = polynomial(out, out.mul(t, t), isWide(x) ? 20 : 9, (k) => (-1) ** k / (2 * k + 1));
  const inOctant = out.add(out.mul(t, series), out.select(isUpper, float(Math.PI / 4), 0));
  const inQuadrant = out.select(isSteep, out.sub(Math.PI / 2, inOctant), inOctant);
  return withSignOf(out, y, out.select(hasSignBit(out, x), out.sub(Math.PI, inQuadrant), inQuadrant));
}

/** √(1 - x²), in a form that does not cancel near ±1. */
function otherSide(out: Emitter, x: Node): Node {
  return out.unary("sqrt", out.mul(out.sub(1, x), out.add(x, 1)));
}

/** Below 1 by its Taylor series. From there, 1 - e^(-x²) g(t), where g is smooth in t = (x - 2) / (x + 2). */
function erf(out: Emitter, x: Node): Node {
  // From `end` on, the result rounds to 1.
  const [taylorTerms, fittedTerms, end] = isWide(x) ? [18, 22, 6] : [11, 8, 4];
  const taylor = (k: number) => ((-1) ** k * 2) / (Math.sqrt(Math.PI) * factorial(k) * (2 * k + 1));
  const size = atMost(out, out.unary("abs", x), end);
  const square = out.mul(size, size);
  const near = out.mul(size, polynomial(out, square, taylorTerms, taylor));
  const fitted = interpolate((t) => scaledErfc((2 + 2 * t) / (1 - t)), -1 / 3, (end - 2) / (end + 2), fittedTerms);
  const t = out.div(out.sub(size, 2), out.add(size, 2));
  const g = polynomial(out, t, fittedTerms, (k) => fitted[k] as number);
  const far = out.sub(1, out.mul(out.unary("exp", out.unary("neg", square)), g));
  return withSignOf(out, x, out.select(out.compare("lt", size, 1), near, far));
}

export const FUNCTIONS: Record<FunctionOp, (out: Emitter, x: Node) => Node> = {
  rsqrt: (out, x) => out.div(1, out.unary("sqrt", x)),
  exp2,
  log2,
  log1p,
  expm1,
  erf,
  tan: (out, x) => out.div(out.unary("sin", x), out.unary("cos", x)),
  asin: (out, x) => atan2(out, x, otherSide(out, x)),
  acos: (out, x) => atan2(out, otherSide(out, x), x),
};

const SHORT_EXPANSIONS: readonly Op[] = ["rsqrt", "tan"];
const LONG_EXPANSIONS: readonly Op[] = ["atan2", "mulHigh", "countOneBits", "countLeadingZeros"];

/** About how many operations one of these adds to a kernel. */
export function expansionLength(op: Op): number {
  if (SHORT_EXPANSIONS.includes(op)) return 2;
  return op in FUNCTIONS || LONG_EXPANSIONS.includes(op) ? 40 : 0;
}
