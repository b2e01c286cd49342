// The reference for casts, against the conversions that JavaScript has itself.

import fc from "fast-check";
import { expect, test } from "vitest";
import { castBits } from "../src/model/exact-cast.ts";

const doubleBits = (value: number) => new BigUint64Array(Float64Array.of(value).buffer)[0];
const singleBits = (value: number) => BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);
const seeded = { seed: 1, numRuns: 2000 };

test("float64 narrows as Math.fround does, and float32 widens exactly", () => {
  const nearSingles = fc.tuple(fc.float({ noNaN: true }), fc.integer({ min: -8, max: 8 }));
  const property = fc.property(nearSingles, ([single, steps]) => {
    const double = single * (1 + steps * 2 ** -26);
    expect(castBits("float64", "float32", doubleBits(double))).toBe(singleBits(double));
    expect(castBits("float32", "float64", singleBits(single))).toBe(doubleBits(single));
  });
  fc.assert(property, seeded);
});

test("int64 becomes float64 as Number has it, and wraps as a typed array does", () => {
  const property = fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }), (value) => {
    const bits = BigInt.asUintN(64, value);
    expect(castBits("int64", "float64", bits)).toBe(doubleBits(Number(value)));
    expect(castBits("int64", "int16", bits)).toBe(BigInt(new Uint16Array(BigInt64Array.of(value).buffer)[0]));
  });
  fc.assert(property, seeded);
});

test.for([
  [2 ** -25, "float16", 0x0000],
  [2 ** -25 + 2 ** -60, "float16", 0x0001],
  [65_519, "float16", 0x7bff],
  [-65_520, "float16", 0xfc00],
  [1 + 2 ** -8, "bfloat16", 0x3f80],
  [1 + 3 * 2 ** -8, "bfloat16", 0x3f82],
  [-128.9, "int8", 0x80],
  [-1.9, "int8", 0xff],
  [1e9, "int8", 0x7f],
  [-Infinity, "uint8", 0],
  [Number.NaN, "int32", 0],
  [Number.NaN, "bool", 1],
  [-0, "bool", 0],
])("%d as %s", ([value, dtype, bits]) => {
  expect(castBits("float64", dtype, doubleBits(value))).toBe(BigInt(bits));
});
