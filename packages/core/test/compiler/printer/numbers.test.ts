import fc from "fast-check";
import { expect, test } from "vitest";
import { floatDigits } from "../../../src/compiler/printer/numbers.ts";

test.each([
  [0.1, "0.1"],
  [1, "1.0"],
  [-0, "-0.0"],
  [16777216, "16777216.0"],
  [1e30, "1e+30"],
  [2 ** -149, "1e-45"],
  // The usual 3.4028235e38 lies above the largest float32, and WGSL refuses it.
  [3.4028235e38, "3.4028234663852886e+38"],
])("the float32 %d is %s", (value, expected) => {
  expect(floatDigits("float32", Math.fround(value))).toBe(expected);
});

test("every finite float reads back as itself", () => {
  const finite = { noNaN: true, noDefaultInfinity: true };
  fc.assert(
    fc.property(fc.float(finite), fc.double(finite), (single, double) => {
      expect(Math.fround(Number(floatDigits("float32", single)))).toBe(single);
      expect(Number(floatDigits("float64", double))).toBe(double);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
