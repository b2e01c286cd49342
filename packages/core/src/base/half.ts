// float16 and bfloat16 on the host, between JavaScript numbers and bits.

/** One of the two 16-bit float formats. */
export interface HalfFormat {
  /** Rounds once, to nearest with ties to even. */
  encode(value: number): number;
  decode(bits: number): number;
}

const SIGN = 0x8000;

function halfFormat(fractionBits: number): HalfFormat {
  const one = 1 << fractionBits;
  const infinity = SIGN - one;
  const minExponent = 2 - (1 << (14 - fractionBits));
  const double = new DataView(new ArrayBuffer(8));
  return {
    encode(value) {
      if (Number.isNaN(value)) return infinity | (one >> 1);
      double.setFloat64(0, value);
      const top = double.getUint16(0);
      const exponent = Math.max(((top & ~SIGN) >> 4) - 1023, minExponent);
      // Scaling by a power of two is exact, and adding 2^52 rounds to a whole number with ties to even.
      const significand = Math.abs(value) * 2 ** (fractionBits - exponent) + 2 ** 52 - 2 ** 52;
      return (top & SIGN) | Math.min((exponent - minExponent) * one + significand, infinity);
    },
    decode(bits) {
      const magnitude = bits & (SIGN - 1);
      if (magnitude > infinity) return Number.NaN;
      const steps = Math.max((magnitude >> fractionBits) - 1, 0);
      const value =
        magnitude === infinity ? Infinity : (magnitude - steps * one) * 2 ** (steps + minExponent - fractionBits);
      return bits & SIGN ? -value : value;
    },
  };
}

export const FLOAT16: HalfFormat = halfFormat(10);
export const BFLOAT16: HalfFormat = halfFormat(7);
