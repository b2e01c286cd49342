import type { ValueType } from "../../ir/program.ts";
import { bitsOf } from "../../ir/types.ts";

const MAX_FLOAT32 = 3.4028234663852886e38;

/** The bits of NaN or an infinity. */
export function nonFiniteBits(type: ValueType, value: number): bigint {
  const [infinity, quiet] = type === "float32" ? [0xffn << 23n, 1n << 22n] : [0x7ffn << 52n, 1n << 51n];
  if (Number.isNaN(value)) return infinity | quiet;
  return value > 0 ? infinity : infinity | (1n << BigInt(bitsOf(type) - 1));
}

/** The shortest decimal that a compiler reads as this float32, whether or not it goes through a double first. */
function shortestFloat32(value: number): number {
  for (let digits = 1; digits <= 9; digits++) {
    const decimal = Number(value.toPrecision(digits));
    const isClear = [1 - 2 ** -50, 1 + 2 ** -50].every((nudge) => Math.fround(decimal * nudge) === value);
    if (isClear && Math.abs(decimal) <= MAX_FLOAT32) return decimal;
  }
  return value;
}

/** A finite float, always with a point or an exponent. */
export function floatDigits(type: ValueType, value: number): string {
  const digits = Object.is(value, -0) ? "-0" : String(type === "float32" ? shortestFloat32(value) : value);
  return /[.e]/.test(digits) ? digits : `${digits}.0`;
}
