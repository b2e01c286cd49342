// The interpreter and every backend share core's lowering and passes, so comparing them cannot show a fault in those.

import { DTYPES } from "@halyard/core/plugin";
import { expect, test } from "vitest";
import { randomKernel } from "../../src/cases/kernels/random/generate.ts";
import { comparable, interpretKernel, traceKernel } from "../../src/cases/kernels/random/oracle.ts";
import { equal } from "../../src/harness/assert.ts";
import { runDirectly } from "./direct.ts";

const SEEDS = 150;

test("lowered random kernels mean what running their bodies directly means", { timeout: 120_000 }, () => {
  const digests = new Set();
  for (let seed = 0; seed < SEEDS; seed++) {
    const expected = randomKernel(seed, DTYPES);
    const kernel = traceKernel(expected);
    runDirectly(expected);
    digests.add(expected.arrays.digest.data[0]);
    for (const features of [{ float16: true }, { fastCompile: true }]) {
      const actual = randomKernel(seed, DTYPES);
      interpretKernel(actual, kernel, features);
      for (const [name, array] of Object.entries(actual.arrays)) {
        equal(comparable(array), comparable(expected.arrays[name]), `seed ${seed}: ${name}`);
      }
    }
  }
  expect(digests.size).toBeGreaterThan(SEEDS * 0.9);
});
