// float16 and bfloat16 conversions, without branches. A half travels in the low 16 bits of an int32, and its high bits
// are anything. No float operation here depends on a NaN, an infinity or a subnormal, so a GPU may flush those.

import type { Emitter } from "../../ir/emitter.ts";
import type { IrValue } from "../../ir/program.ts";

const MAGNITUDE = 0x7fffffff;
const INFINITY = 0x7f800000;
/** What float32's exponent bias exceeds float16's by. */
const BIAS = 112;

export interface HalfCodec {
  /** Rounds to nearest, with ties to even. */
  encode(out: Emitter, value: IrValue): IrValue;
  decode(out: Emitter, half: IrValue): IrValue;
}

export const FLOAT16_CODEC: HalfCodec = {
  encode(out, value) {
    const bits = out.bitcast("int32", value);
    const magnitude = out.binary("and", bits, MAGNITUDE);
    // 2^16 encodes as infinity.
    const capped = out.binary("min", magnitude, (127 + 16) << 23);
    const exponent = out.binary("max", out.binary("shr", capped, 23), BIAS + 1);
    // Adding a float 2^13 times as large leaves the rounded significand in the sum's low bits. That float has the
    // half's exponent field in its own low bits, so the same addition puts the two together.
    const spread = out.binary("mul", exponent, (1 << 23) + (1 << 10));
    const addend = out.binary("add", spread, (13 << 23) - ((BIAS + 1) << 10));
    const sum = out.binary("add", out.bitcast("float32", capped), out.bitcast("float32", addend));
    const isNumber = out.compare("lt", magnitude, INFINITY + 1);
    const half = out.select(isNumber, out.bitcast("int32", sum), 0x7e00);
    return out.binary("or", half, out.binary("and", out.binary("shr", bits, 16), 0x8000));
  },
  decode(out, half) {
    const magnitude = out.binary("and", half, 0x7fff);
    // Twice the bias takes the exponent of an infinity or a NaN from 31 to 255.
    const bias = out.select(out.compare("lt", magnitude, 0x7c00), out.constant("int32", BIAS << 23), BIAS << 24);
    const normal = out.binary("add", out.binary("shl", magnitude, 13), bias);
    const subnormal = out.bitcast("int32", out.binary("mul", out.cast("float32", magnitude), 2 ** -24));
    const unsigned = out.select(out.compare("lt", magnitude, 0x400), subnormal, normal);
    const sign = out.binary("shl", out.binary("xor", half, magnitude), 16);
    return out.bitcast("float32", out.binary("or", unsigned, sign));
  },
};

export const BFLOAT16_CODEC: HalfCodec = {
  encode(out, value) {
    const bits = out.bitcast("int32", value);
    const top = out.binary("shr", bits, 16);
    const rounded = out.binary("add", out.binary("add", bits, 0x7fff), out.binary("and", top, 1));
    const isNumber = out.compare("lt", out.binary("and", bits, MAGNITUDE), INFINITY + 1);
    return out.select(isNumber, out.binary("shr", rounded, 16), out.binary("or", top, 0x40));
  },
  decode: (out, half) => out.bitcast("float32", out.binary("shl", half, 16)),
};
