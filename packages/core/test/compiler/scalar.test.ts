import { expect, test } from "vitest";
import { checkScalar } from "../../src/compiler/scalar.ts";

test.each([
  ["bool", true, 1],
  ["bool", 0, 0],
  ["int32", -0, 0],
  ["int32", -5n, -5],
  ["uint32", 2 ** 32 - 1, 2 ** 32 - 1],
  ["int64", -3, -3n],
  ["uint64", 2n ** 64n - 1n, 2n ** 64n - 1n],
  ["float32", 0.1, Math.fround(0.1)],
  ["float32", -Infinity, -Infinity],
  ["float32", Number.NaN, Number.NaN],
  ["float64", -0, -0],
])("%s holds %o", (type, value, expected) => {
  expect(checkScalar(type, value, "n")).toBe(expected);
});

test.each([
  ["bool", 2],
  ["int32", 2 ** 31],
  ["int32", 1.5],
  ["int32", true],
  ["uint32", -1n],
  ["int64", 2 ** 53],
  ["int64", 2n ** 63n],
  ["uint64", -1],
  ["float32", 1e39],
  ["float64", "1"],
])("%s does not hold %o", (type, value) => {
  expect(() => checkScalar(type, value, "n")).toThrow(expect.objectContaining({ code: "INVALID_ARGUMENT" }));
});
