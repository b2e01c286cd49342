// pow, as e^(y log x). The exponential magnifies the logarithm's error, so that is taken with bits to spare.

import type { Node } from "../ir/graph.ts";
import { decompose, exp, log, splitLn2, withLogEdges } from "./exponential.ts";
import type { Floats } from "./floats.ts";

/** C's `pow`, from the power of |x|. */
function withSignAndEdges(floats: Floats, x: Node, y: Node, power: Node): Node {
  const { mul, and, andNot, or, less, equal, choose, round, sign, abs } = floats;
  const whole = equal(round(y), y);
  const odd = andNot(whole, equal(round(mul(y, 0.5)), mul(y, 0.5)));
  const magnitude = choose(or(equal(y, 0), equal(abs(x), 1)), 1, power);
  const notReal = andNot(and(less(x, 0), less(-Infinity, x)), whole);
  return or(or(magnitude, and(odd, sign(x))), notReal);
}

/** For float32 operands that were widened to float64: right to about 30 bits. */
export function pow32(floats: Floats, x: Node, y: Node): Node {
  return withSignAndEdges(floats, x, y, exp(floats, floats.mul(y, log(floats, floats.abs(x), 6)), 4));
}

export function pow64(floats: Floats, x: Node, y: Node): Node {
  const { add, mul, and, less, abs, exactProduct } = floats;
  const [high, low] = preciseLog(floats, abs(x));
  const [exponent, error] = exactProduct(y, withLogEdges(floats, abs(x), high));
  const tail = and(add(error, mul(y, low)), less(abs(exponent), 1000));
  return withSignAndEdges(floats, x, y, exp(floats, exponent, undefined, tail));
}

/** log x as the sum of two float64 values, to about 65 bits: 2s + 2s³/3 in pairs, and the rest of the series plainly. */
function preciseLog(floats: Floats, x: Node): [Node, Node] {
  const { add, sub, mul, div, polynomial, exactSum, exactProduct } = floats;
  const [ln2High, ln2Low] = splitLn2(floats);
  const { significand, exponent } = decompose(floats, x);
  const f = sub(significand, 1);
  const [divisor, divisorLow] = exactSum(f, 2);
  const s = div(f, divisor);
  const [back, backLow] = exactProduct(s, divisor);
  const sLow = div(sub(sub(sub(f, back), backLow), mul(s, divisorLow)), divisor);

  const [square, squareLow] = exactProduct(s, s);
  const [cube, cubeLow] = exactProduct(square, s);
  const [third, thirdLow] = exactProduct(cube, 2 / 3);
  const twoThirdsLow = 2 ** -53 / 3;
  const series = mul(
    square,
    polynomial(square, 11, (k) => 2 / (2 * k + 5)),
  );

  const [fraction, fractionLow] = exactSum(add(s, s), third);
  const [total, totalLow] = exactSum(mul(exponent, ln2High), fraction);
  const small = [
    thirdLow,
    mul(add(cubeLow, mul(squareLow, s)), 2 / 3),
    mul(add(sLow, sLow), add(1, mul(square, add(1, square)))),
    fractionLow,
    totalLow,
    mul(exponent, ln2Low),
    mul(cube, add(series, twoThirdsLow)),
  ];
  return exactSum(total, small.reduce(add));
}
