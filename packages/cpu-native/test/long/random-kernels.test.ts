// The kit's random kernels beside the interpreter: under the sanitizers, and as NEON on an emulator.

import { DTYPES, lowerLaunch } from "@halyard/core/plugin";
import { test } from "vitest";
import { randomKernel } from "../../../conformance/src/cases/kernels/random/generate.ts";
import { comparable, interpretKernel, traceKernel } from "../../../conformance/src/cases/kernels/random/oracle.ts";
import { LAUNCH_KINDS, randomRangeKernel } from "../../../conformance/src/cases/kernels/random/ranges.ts";
import { equal } from "../../../conformance/src/harness/assert.ts";
import { DESCRIPTION } from "../support/child.ts";
import { lacking, programRunner, SANITIZERS } from "../support/programs.ts";

/** Raise this for a longer search. */
const SEEDS = Number(process.env.HALYARD_RANDOM_KERNELS ?? 6);

const QEMU = ["qemu-aarch64", "-cpu", "max"];
const TARGETS = [
  ["avx512", ["gcc", ...SANITIZERS]],
  ["avx2", ["clang", ...SANITIZERS]],
  ["neonDot", ["aarch64-linux-gnu-gcc", "-static"], QEMU],
  ["neon", ["clang", "--target=aarch64-linux-gnu", "-static"], QEMU],
].map(([set, compiler, runner], turn) => ({ set, compiler, runner, firstSeed: 1000 * turn * LAUNCH_KINDS }));

function obstacleTo({ set, compiler, runner }) {
  if (runner) return lacking(compiler[0], "aarch64-linux-gnu-gcc", runner[0]);
  return DESCRIPTION.startsWith(set === "avx512" ? "AVX-512" : "AVX")
    ? lacking(compiler[0])
    : `this machine has no ${set}`;
}

test.for(TARGETS)("as $set, by $compiler.0", { timeout: SEEDS * 120_000 }, (target, { skip }) => {
  const obstacle = obstacleTo(target);
  skip(obstacle !== undefined, obstacle);
  const { features, run } = programRunner(target.set, target.compiler, target.runner);
  for (let seed = target.firstSeed; seed < target.firstSeed + SEEDS; seed++) {
    // Short ones take the wide and tall steps, and long ones do not.
    for (const make of [() => randomKernel(seed, DTYPES, 4 ** (seed % 3)), () => randomRangeKernel(seed)]) {
      const [actual, expected] = [make(), make()];
      const kernel = traceKernel(actual);
      const { program, launch } = lowerLaunch(kernel, actual.grid, { ...actual.scalars, ...actual.arrays }, features);
      run(program, launch);
      interpretKernel(expected, kernel);
      const { inexact: _, ...exact } = actual.arrays;
      for (const [name, array] of Object.entries(exact)) {
        equal(comparable(array), comparable(expected.arrays[name]), `seed ${seed}: ${name}`);
      }
    }
  }
});
