// Integer operations in terms of shifts, masks and products.

import type { Emitter } from "../../ir/emitter.ts";
import type { Node } from "../../ir/nodes.ts";
import { bitsOf, unsignedOf } from "../../ir/types.ts";

/** Counts the bits of each pair, then of each four, then of each byte. A product adds the bytes up in the top one. */
export function countOneBits(out: Emitter, value: Node): Node {
  const bits = bitsOf(value.type);
  const inEachByte = (byte: number) => (bits === 64 ? BigInt(byte) * 0x0101010101010101n : byte * 0x01010101);
  const x = out.bitcast(unsignedOf(value.type), value);
  const pairs = out.sub(x, out.and(out.shr(x, 1), inEachByte(0x55)));
  const fours = out.add(out.and(pairs, inEachByte(0x33)), out.and(out.shr(pairs, 2), inEachByte(0x33)));
  const bytes = out.and(out.add(fours, out.shr(fours, 4)), inEachByte(0x0f));
  return out.bitcast(value.type, out.shr(out.mul(bytes, inEachByte(1)), bits - 8));
}

/** Sets every bit below the highest, and counts those that are left clear. */
export function countLeadingZeros(out: Emitter, value: Node): Node {
  let smeared = out.bitcast(unsignedOf(value.type), value);
  for (let shift = 1; shift < bitsOf(value.type); shift *= 2) smeared = out.or(smeared, out.shr(smeared, shift));
  return out.bitcast(value.type, countOneBits(out, out.unary("not", smeared)));
}

/** Long multiplication with digits of 16 bits. The high digits keep the type's sign, so it serves both types. */
export function mulHigh(out: Emitter, left: Node, right: Node): Node {
  const low = (x: Node) => out.and(x, 0xffff);
  const high = (x: Node) => out.shr(x, 16);
  const carry = high(out.bitcast("uint32", out.mul(low(left), low(right))));
  const first = out.add(out.mul(high(left), low(right)), out.bitcast(left.type, carry));
  const second = out.add(out.mul(low(left), high(right)), low(first));
  return out.add(out.add(out.mul(high(left), high(right)), high(first)), high(second));
}
