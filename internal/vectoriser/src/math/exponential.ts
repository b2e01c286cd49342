// exp, log and tanh. Each series is cut where its error falls below the format's precision.

import type { Node } from "../ir/graph.ts";
import { type Floats, factorial, type Real } from "./floats.ts";

/** ln 2 in two parts, the first short enough that its product with any exponent is exact. */
export function splitLn2({ wide }: Floats): [number, number] {
  return wide ? [0.6931471803691238, 1.9082149292705877e-10] : [0.693359375, Math.LN2 - 0.693359375];
}

/** 2^n, for a whole n in the normal range, from a value whose low bits are `n + exponentBias`. */
function powerOfTwo(floats: Floats, biased: Node): Node {
  return floats.shiftLeft(biased, floats.fractionBits);
}

/**
 * [even, odd], with odd / even = tanh(scale × x) where that argument is at most ln 2 / 4 in size: the two halves of a
 * reverse Bessel polynomial.
 */
function tanhFraction({ mul, polynomial }: Floats, x: Node, degree: number, scale = 1): [Real, Node] {
  const coefficient = (k: number) =>
    factorial(2 * degree - k) / (factorial(k) * factorial(degree - k) * (2 * scale) ** (degree - k));
  const half = (first: number) => polynomial(mul(x, x), ((degree - first) >> 1) + 1, (k) => coefficient(2 * k + first));
  return [half(0), mul(x, half(1))];
}

/** e^(x + tail), where `tail` is far smaller than 1. With x = r + n ln 2, that is e^r 2^n. */
export function exp(floats: Floats, x: Node, degree = floats.wide ? 6 : 3, tail?: Node): Node {
  const { add, sub, mul, div, min, max, subBits, shiftRight, rounder, exponentBias } = floats;
  const [ln2High, ln2Low] = splitLn2(floats);
  const limit = floats.wide ? 750 : 110;
  const clamped = min(max(x, -limit), limit);
  // The low bits of this sum are n + 1, plus the bias of two exponents.
  const offset = rounder + 2 * exponentBias + 1;
  const biased = add(mul(clamped, Math.LOG2E), offset);
  const n = sub(biased, offset);
  const r = sub(sub(clamped, mul(n, ln2High)), tail ? sub(mul(n, ln2Low), tail) : mul(n, ln2Low));
  const [even, odd] = tanhFraction(floats, r, degree, 0.5);
  const halfOfPower = add(div(odd, sub(even, odd)), 0.5);
  // 2^(n + 1) comes as two factors, so that the last product overflows or turns subnormal just as e^x does.
  const first = shiftRight(biased, 1);
  return mul(mul(halfOfPower, powerOfTwo(floats, first)), powerOfTwo(floats, subBits(biased, first)));
}

/** With |x| = h + n ln 2 / 2, this is the addition formula for tanh, which loses nothing near 0. */
export function tanh(floats: Floats, x: Node): Node {
  const { add, sub, mul, div, min, abs, or, sign } = floats;
  const magnitude = min(abs(x), floats.wide ? 20 : 10);
  const offset = floats.rounder + floats.exponentBias - 1;
  const biased = add(mul(magnitude, 2 * Math.LOG2E), offset);
  // ln 2 in one part will do: its error grows with n, but the result's sensitivity to it falls as 2^-n.
  const h = sub(magnitude, mul(sub(biased, offset), Math.LN2 / 2));
  const [even, odd] = tanhFraction(floats, h, floats.wide ? 6 : 3);
  const shared = mul(sub(powerOfTwo(floats, biased), 0.5), add(even, odd));
  return or(div(add(shared, odd), add(shared, even)), sign(x));
}

/** A positive finite x as `significand * 2^exponent`, with the significand between √½ and √2. */
export function decompose(floats: Floats, x: Node): { significand: Node; exponent: Node } {
  const { add, sub, mul, and, or, less, choose, addBits, subBits, shiftRight, fractionBits, exponentBias } = floats;
  const subnormal = less(x, 2 ** (1 - exponentBias));
  const normal = choose(subnormal, mul(x, 2 ** fractionBits), x);
  // Moving √½ to 1 makes the exponent field step at √2.
  const moved = addBits(normal, subBits(1, Math.SQRT1_2));
  const field = or(shiftRight(moved, fractionBits), floats.rounder);
  return {
    significand: addBits(floats.andNot(moved, Infinity), Math.SQRT1_2),
    exponent: sub(field, add(and(subnormal, fractionBits), floats.rounder + exponentBias)),
  };
}

/** `usual` where x is positive and finite, and elsewhere what log gives. */
export function withLogEdges({ and, or, less, equal, choose }: Floats, x: Node, usual: Node): Node {
  const edge = choose(equal(x, 0), -Infinity, or(x, less(x, 0)));
  return choose(and(less(0, x), less(x, Infinity)), usual, edge);
}

/** With f = significand - 1 and s = f / (2 + f), log(1 + f) = 2 atanh s = f - s (f - 2s²/3 - 2s⁴/5 - …). */
export function log(floats: Floats, x: Node, terms = floats.wide ? 10 : 4): Node {
  const { add, sub, mul, div, polynomial } = floats;
  const [ln2High, ln2Low] = splitLn2(floats);
  const { significand, exponent } = decompose(floats, x);
  const f = sub(significand, 1);
  const s = div(f, add(f, 2));
  const square = mul(s, s);
  const series = mul(
    square,
    polynomial(square, terms, (k) => 2 / (2 * k + 3)),
  );
  const small = sub(mul(exponent, ln2Low), mul(s, sub(f, series)));
  return withLogEdges(floats, x, add(mul(exponent, ln2High), add(f, small)));
}
