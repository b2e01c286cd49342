// Payne and Hanek's reduction: x times 2/π modulo 4 needs only a window of the bits of 2/π, placed by x's exponent.

import type { Node } from "../ir/graph.ts";
import { splat32, splat64 } from "../lanes/lanes.ts";
import type { Floats } from "./floats.ts";

const TABLE_BYTES = 160;
/** Zeros before the binary point, for the windows of the smallest angles that come here. */
const LEADING_BYTES = 6;
/** The window is this many digits of 24 bits. */
const DIGITS = 8;

/** The bytes of 2/π, from Machin's formula for π. */
function twoOverPi(): Uint8Array {
  const one = 1n << BigInt(8 * TABLE_BYTES);
  const arccot = (x: bigint) => {
    let total = 0n;
    for (let power = one / x, k = 1n; power !== 0n; power /= -x * x, k += 2n) total += power / k;
    return total;
  };
  const bits = (2n * one * one) / (16n * arccot(5n) - 4n * arccot(239n));
  return new Uint8Array(TABLE_BYTES).map((_, index) =>
    Number((bits >> BigInt(8 * (TABLE_BYTES + LEADING_BYTES - 1 - index))) & 255n),
  );
}

/** A float64 x of at least 2^13 as [r, n], with x = r + n π/2 modulo 2π. Infinity gives NaN. */
export function reduceHugeAngle(floats: Floats, x: Node): [Node, Node] {
  const { code, add, sub, mul, and, or, round, addBits, subBits, shiftLeft, shiftRight, split, exactSum } = floats;
  const integer = (value: number) => splat64(code, BigInt(value));
  // The bytes before `first` add only multiples of 4. Dropping them leaves x scaled into [2^54, 2^62).
  const first = shiftRight(subBits(shiftRight(x, 52), integer(1023 + 54 - 8 * LEADING_BYTES)), 3);
  const scaled = subBits(x, shiftLeft(subBits(first, integer(LEADING_BYTES)), 52 + 3));
  const table = twoOverPi();

  const position = code.variable(addBits(code.op("i32v.mul", first, splat32(code, 0x010101)), integer(0x000102)));
  const factor = code.variable(scaled);
  const turns = code.variable(floats.vector(0));
  const high = code.variable(floats.vector(0));
  const low = code.variable(sub(x, x));
  const digitsLeft = code.variable(code.i32(DIGITS));
  code.loop((exit) => {
    const digit = sub(
      or(and(code.machine.lookUpBytes(code, table, code.get(position)), integer(0xffffff)), 2 ** 52),
      2 ** 52,
    );
    code.set(factor, mul(code.get(factor), 2 ** -24));
    for (const half of split(code.get(factor))) {
      const term = mul(half, digit);
      const [total, error] = exactSum(code.get(high), sub(term, mul(round(mul(term, 0.25)), 4)));
      const [fraction, rest] = exactSum(sub(total, round(total)), add(code.get(low), error));
      code.set(turns, add(code.get(turns), round(total)));
      code.set(high, fraction);
      code.set(low, rest);
    }
    code.set(position, addBits(code.get(position), integer(0x030303)));
    code.set(digitsLeft, code.op("i32.sub", code.get(digitsLeft), 1));
    code.exitUnless(exit, code.get(digitsLeft));
  });
  return [mul(code.get(high), Math.PI / 2), code.get(turns)];
}
