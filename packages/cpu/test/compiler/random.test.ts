// The conformance kit's random kernels, without a device. Short ones take the wide and tall steps; long ones do not.

import { DTYPES, interpret, lowerLaunch } from "@halyard/core/plugin";
import { expect, test } from "vitest";
import { randomKernel } from "../../../conformance/src/cases/kernels/random/generate.ts";
import { comparable, interpretKernel, traceKernel } from "../../../conformance/src/cases/kernels/random/oracle.ts";
import { randomRangeKernel } from "../../../conformance/src/cases/kernels/random/ranges.ts";
import { equal } from "../../../conformance/src/harness/assert.ts";
import { KERNEL_FEATURES, runCompiled } from "./harness.ts";

/** Raise this for a longer search. */
const SEEDS = Number(process.env.HALYARD_RANDOM_KERNELS ?? 40);

function resultsOf(seed, statements, execute) {
  const random = randomKernel(seed, DTYPES, statements);
  const args = { ...random.scalars, ...random.arrays };
  const { program, launch } = lowerLaunch(traceKernel(random), random.grid, args, KERNEL_FEATURES);
  execute(program, launch);
  const { inexact: _, ...exact } = random.arrays;
  return Object.entries(exact).map(([name, array]) => [name, comparable(array)]);
}

test.each([1, 4, 16])(
  "random kernels of about %i statements agree with the interpreter",
  { timeout: SEEDS * 2000 },
  (statements) => {
    for (let count = 0; count < SEEDS; count++) {
      const seed = statements * 1_000_000 + count;
      expect(resultsOf(seed, statements, runCompiled), `seed ${seed}`).toEqual(resultsOf(seed, statements, interpret));
    }
  },
);

test("random kernels with ranges agree with the interpreter, which knows no schedule", {
  timeout: SEEDS * 2000,
}, () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const [actual, expected] = [randomRangeKernel(seed), randomRangeKernel(seed)];
    const kernel = traceKernel(actual);
    const { program, launch } = lowerLaunch(kernel, actual.grid, actual.arrays, KERNEL_FEATURES);
    runCompiled(program, launch);
    interpretKernel(expected, kernel);
    for (const name of ["steps", "counts", "digest"])
      equal(actual.arrays[name].data, expected.arrays[name].data, `seed ${seed}: ${name}`);
  }
});
