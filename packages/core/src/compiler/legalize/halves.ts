// float16 and bfloat16 conversions, without branches. A half travels in the low 16 bits of an int32, and its high bits
// are anything. No float operation here depends on a NaN, an infinity or a subnormal, so a GPU may flush those.

import type { Emitter } from "../../ir/emitter.ts";
import type { Node } from "../../ir/nodes.ts";

// The fields of a float32.
const MAGNITUDE = 0x7fffffff;
const INFINITY = 0x7f800000;
const FRACTION_BITS = 23;
const BIAS = 127;

// The fields of a float16.
const HALF_SIGN = 0x8000;
const HALF_INFINITY = 0x7c00;
const HALF_NAN = 0x7e00;
const HALF_FRACTION_BITS = 10;
const DROPPED_BITS = FRACTION_BITS - HALF_FRACTION_BITS;
/** What float32's exponent bias exceeds float16's by. */
const EXTRA_BIAS = 112;

/**
 * Rounds to nearest, with ties to even. Adding a float 2^13 times as large does that, and leaves the significand in the
 * sum's low bits. That float has the half's exponent field in its own low bits, so the addition also joins the two.
 * Where an addition may round either way (`looseFloats`), the value is rounded first, which makes the addition exact.
 */
export function encodeFloat16(out: Emitter, value: Node, looseFloats: boolean): Node {
  const float = (bits: Node) => out.bitcast("float32", bits);
  const bits = out.bitcast("int32", value);
  const magnitude = out.and(bits, MAGNITUDE);
  // 2^16 encodes as infinity.
  const capped = out.min(magnitude, (BIAS + 16) << FRACTION_BITS);
  // Subnormal halves are spaced as the lowest normal ones are.
  const exponent = out.max(out.shr(capped, FRACTION_BITS), EXTRA_BIAS + 1);
  const inBothFields = out.mul(exponent, (1 << FRACTION_BITS) + (1 << HALF_FRACTION_BITS));
  const addend = out.add(inBothFields, (DROPPED_BITS << FRACTION_BITS) - ((EXTRA_BIAS + 1) << HALF_FRACTION_BITS));
  let augend = float(capped);
  if (looseFloats) {
    const spacing = out.shl(out.sub(exponent, HALF_FRACTION_BITS), FRACTION_BITS);
    const reciprocal = out.sub((2 * BIAS) << FRACTION_BITS, spacing);
    augend = out.mul(out.unary("round", out.mul(augend, float(reciprocal))), float(spacing));
  }
  const sum = out.bitcast("int32", out.add(augend, float(addend)));
  const half = out.select(out.compare("lt", magnitude, INFINITY + 1), sum, HALF_NAN);
  return out.or(half, out.and(out.shr(bits, 16), HALF_SIGN));
}

export function decodeFloat16(out: Emitter, half: Node): Node {
  const magnitude = out.and(half, HALF_SIGN - 1);
  // Twice the extra bias takes the exponent of an infinity or a NaN from 31 to 255.
  const extra = EXTRA_BIAS << FRACTION_BITS;
  const bias = out.select(out.compare("lt", magnitude, HALF_INFINITY), extra, 2 * extra);
  const normal = out.add(out.shl(magnitude, DROPPED_BITS), bias);
  const subnormal = out.bitcast("int32", out.mul(out.cast("float32", magnitude), 2 ** -24));
  const unsigned = out.select(out.compare("lt", magnitude, 1 << HALF_FRACTION_BITS), subnormal, normal);
  const sign = out.shl(out.binary("xor", half, magnitude), 16);
  return out.bitcast("float32", out.or(unsigned, sign));
}

/** A bfloat16 is the top half of a float32. Adding just under half of its last place, and that bit, rounds to even. */
export function encodeBfloat16(out: Emitter, value: Node): Node {
  const quietBit = 0x40;
  const bits = out.bitcast("int32", value);
  const top = out.shr(bits, 16);
  const rounded = out.add(out.add(bits, 0x7fff), out.and(top, 1));
  const isNumber = out.compare("lt", out.and(bits, MAGNITUDE), INFINITY + 1);
  return out.select(isNumber, out.shr(rounded, 16), out.or(top, quietBit));
}

export function decodeBfloat16(out: Emitter, half: Node): Node {
  return out.bitcast("float32", out.shl(half, 16));
}
