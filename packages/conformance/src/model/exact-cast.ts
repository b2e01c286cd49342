// What `astype` owes, worked out on bits with exact integers. It shares nothing with core's conversions.

import { type DType, dtypeInfo } from "@halyard/core";

/** ±`magnitude` × 2^`exponent`, or a float's special value. */
export interface Exact {
  readonly negative: boolean;
  readonly magnitude: bigint | "infinity" | "nan";
  readonly exponent: number;
}

interface FloatFormat {
  readonly fractionBits: bigint;
  /** The bits of positive infinity. */
  readonly infinity: bigint;
  readonly sign: bigint;
  /** The exponent of the smallest subnormal. */
  readonly leastExponent: number;
}

function floatFormat(exponentBits: number, fractionBits: number): FloatFormat {
  const sign = 1n << BigInt(exponentBits + fractionBits);
  const leastExponent = 2 - 2 ** (exponentBits - 1) - fractionBits;
  return { fractionBits: BigInt(fractionBits), infinity: sign - (1n << BigInt(fractionBits)), sign, leastExponent };
}

const FLOATS: { readonly [D in DType]?: FloatFormat } = {
  float16: floatFormat(5, 10),
  bfloat16: floatFormat(8, 7),
  float32: floatFormat(8, 23),
  float64: floatFormat(11, 52),
};

export function decode(dtype: DType, bits: bigint): Exact {
  const format = FLOATS[dtype];
  if (format === undefined) {
    const value = dtype.startsWith("int") ? BigInt.asIntN(dtypeInfo(dtype).bits, bits) : bits;
    return { negative: value < 0n, magnitude: value < 0n ? -value : value, exponent: 0 };
  }
  const { fractionBits, infinity, sign, leastExponent } = format;
  const [negative, unsigned] = [bits >= sign, bits % sign];
  if (unsigned >= infinity) return { negative, magnitude: unsigned === infinity ? "infinity" : "nan", exponent: 0 };
  const field = unsigned >> fractionBits;
  const fraction = unsigned - (field << fractionBits);
  if (field === 0n) return { negative, magnitude: fraction, exponent: leastExponent };
  return { negative, magnitude: fraction + (1n << fractionBits), exponent: leastExponent + Number(field) - 1 };
}

/** To nearest, ties to even. */
function roundToFloat(format: FloatFormat, { negative, magnitude, exponent }: Exact): bigint {
  const { fractionBits, infinity, leastExponent } = format;
  const sign = negative ? format.sign : 0n;
  if (magnitude === "nan") return infinity | (1n << (fractionBits - 1n));
  if (magnitude === "infinity") return sign | infinity;
  if (magnitude === 0n) return sign;
  const unitExponent = Math.max(exponent + magnitude.toString(2).length - 1 - Number(fractionBits), leastExponent);
  const dropped = BigInt(unitExponent - exponent);
  let units = magnitude >> dropped;
  if (dropped > 0n) {
    const [rest, half] = [magnitude - (units << dropped), 1n << (dropped - 1n)];
    if (rest > half || (rest === half && units % 2n === 1n)) units++;
  }
  // A normal number's leading one, and any carry out of the rounding, add to the exponent field.
  const bits = (BigInt(unitExponent - leastExponent) << fractionBits) + units;
  return sign | (bits < infinity ? bits : infinity);
}

/** Rounds to a float; truncates and saturates to an integer. */
export function encode(dtype: DType, value: Exact): bigint {
  const format = FLOATS[dtype];
  if (format !== undefined) return roundToFloat(format, value);
  const { negative, magnitude, exponent } = value;
  if (dtype === "bool") return magnitude === 0n ? 0n : 1n;
  if (magnitude === "nan") return 0n;
  const { bits } = dtypeInfo(dtype);
  const signed = dtype.startsWith("int");
  const span = 1n << BigInt(signed ? bits - 1 : bits);
  const limit = !negative ? span - 1n : signed ? span : 0n;
  const whole = magnitude === "infinity" ? limit : magnitude << BigInt(exponent);
  const clamped = whole < limit ? whole : limit;
  return BigInt.asUintN(bits, negative ? -clamped : clamped);
}

/** The bits of an element of `from`, cast to `to`. */
export function castBits(from: DType, to: DType, bits: bigint): bigint {
  const wraps = FLOATS[from] === undefined && FLOATS[to] === undefined && to !== "bool";
  if (!wraps) return encode(to, decode(from, bits));
  return BigInt.asUintN(dtypeInfo(to).bits, from.startsWith("int") ? BigInt.asIntN(dtypeInfo(from).bits, bits) : bits);
}
