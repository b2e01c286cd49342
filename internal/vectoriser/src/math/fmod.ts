// C's `fmod` on float64, exactly.

import type { Code } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import { Floats } from "./floats.ts";

/** The remainder of two positive values, exact where their ratio is below 2^26. */
function shortRemainder({ add, sub, mul, div, floor, and, less, split }: Floats, dividend: Node, divisor: Node): Node {
  const count = floor(div(dividend, divisor));
  const [high, low] = split(divisor);
  const rest = sub(sub(dividend, mul(count, high)), mul(count, low));
  // The division may have rounded up to a whole number.
  return add(rest, and(divisor, less(rest, 0)));
}

/** Any operands, by long division: about 24 bits of the quotient at a time. */
function longRemainder(code: Code, x: Node, y: Node): Node {
  const floats = new Floats(code, "f64v");
  const { mul, max, and, andNot, or, less, choose, abs, sign } = floats;
  const defined = and(less(abs(x), Infinity), less(0, abs(y)));
  // An infinite divisor leaves x as it is. Such lanes, and the undefined ones, idle with 0 and 1.
  const divides = and(defined, less(abs(y), Infinity));
  const divisor = choose(divides, abs(y), 1);
  const significand = or(andNot(choose(less(divisor, 1), mul(divisor, 2 ** 52), divisor), Infinity), 1);
  const remainder = code.variable(and(abs(x), divides));
  code.loop((exit) => {
    const rest = code.get(remainder);
    code.exitIf(exit, code.op("i32v.all_true", less(rest, divisor)));
    const multiple = max(divisor, mul(significand, mul(and(rest, Infinity), 2 ** -24)));
    code.set(remainder, shortRemainder(floats, rest, multiple));
  });
  return choose(divides, or(code.get(remainder), sign(x)), choose(defined, x, Number.NaN));
}

export function fmod(floats: Floats, x: Node, y: Node): Node {
  const { code, mul, and, or, less, choose, abs, sign } = floats;
  const isShort = and(less(abs(x), mul(abs(y), 2 ** 25)), less(abs(y), Infinity));
  const partial = choose(isShort, or(shortRemainder(floats, abs(x), abs(y)), sign(x)), x);
  return code.applyIf(code.op("i32.eqz", code.op("i32v.all_true", isShort)), longRemainder, partial, y);
}
