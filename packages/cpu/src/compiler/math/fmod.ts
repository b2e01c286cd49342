import type { Code } from "../wasm/code.ts";
import type { Node } from "../wasm/graph.ts";
import { Floats } from "./floats.ts";

/** C's `fmod` on float64, exactly: long division, about 24 bits of the quotient at a time. */
export function fmod(code: Code, x: Node, y: Node): Node {
  const floats = new Floats(code, "f64x2");
  const { add, sub, mul, div, max, floor, and, andNot, or, less, choose, abs, sign, split } = floats;
  const defined = and(less(abs(x), Infinity), less(0, abs(y)));
  // An infinite divisor leaves x as it is. Such lanes, and the undefined ones, idle with 0 and 1.
  const divides = and(defined, less(abs(y), Infinity));
  const divisor = choose(divides, abs(y), 1);
  const significand = or(andNot(choose(less(divisor, 1), mul(divisor, 2 ** 52), divisor), Infinity), 1);
  const remainder = code.variable(and(abs(x), divides));
  code.loop((exit) => {
    const rest = code.get(remainder);
    code.exitIf(exit, code.op("i32x4.all_true", less(rest, divisor)));
    const step = max(divisor, mul(significand, mul(and(rest, Infinity), 2 ** -24)));
    const count = floor(div(rest, step));
    const [high, low] = split(step);
    const next = sub(sub(rest, mul(count, high)), mul(count, low));
    // The division may have rounded up to a whole number.
    code.set(remainder, add(next, and(step, less(next, 0))));
  });
  return choose(divides, or(code.get(remainder), sign(x)), choose(defined, x, Number.NaN));
}
