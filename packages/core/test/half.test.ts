import { expect, test } from "vitest";
import { BFLOAT16, FLOAT16 } from "../src/base/half.ts";

test("known values", () => {
  expect([0x0001, 0x0400, 0x3c00, 0x7bff, 0xfc00, 0x8000].map(FLOAT16.decode)).toEqual([
    2 ** -24,
    2 ** -14,
    1,
    65504,
    -Infinity,
    -0,
  ]);
  expect([65519, 65520, 1e300, 5e-324, Number.NaN].map(FLOAT16.encode)).toEqual([0x7bff, 0x7c00, 0x7c00, 0, 0x7e00]);
  const float32 = new Float32Array(Uint32Array.from({ length: 0x10000 }, (_, bits) => bits << 16).buffer);
  expect(float32.findIndex((value, bits) => !Object.is(BFLOAT16.decode(bits), value))).toBe(-1);
});

test.each([
  ["float16", FLOAT16, 0x7bff],
  ["bfloat16", BFLOAT16, 0x7f7f],
])("%s rounds each value, each tie and its two neighbours rightly", (_, { encode, decode }, largest) => {
  const wrong = [];
  for (let bits = 0; bits < largest; bits++) {
    const tie = (decode(bits) + decode(bits + 1)) / 2;
    const got = [-decode(bits), tie * (1 - 2 ** -50), tie, tie * (1 + 2 ** -50)].map(encode);
    if (String(got) !== String([0x8000 + bits, bits, bits + (bits & 1), bits + 1])) wrong.push(bits);
  }
  expect(wrong).toEqual([]);
});
