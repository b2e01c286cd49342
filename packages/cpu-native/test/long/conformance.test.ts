// The whole kit, which compiles some 500 kernels each time. Each compiler takes one width, and
// random-kernels.test.ts gives it the other. HALYARD_TEST_ALL_WIDTHS=1 runs all four.

import { expect, test } from "vitest";
import { DESCRIPTION, runNode, UNAVAILABLE } from "../support/child.ts";
import { lacking } from "../support/programs.ts";

const WIDTHS = DESCRIPTION.startsWith("AVX-512") ? ["16", "8"] : ["", ""];
const RUNS = ["clang", "gcc"].flatMap((compiler, turn) =>
  [...new Set(process.env.HALYARD_TEST_ALL_WIDTHS ? WIDTHS : [WIDTHS[turn]])].map((lanes) => [compiler, lanes]),
);
const TIMEOUT_MS = 1_200_000;

test.concurrent.for(RUNS)("the kit passes with %s %s", { timeout: TIMEOUT_MS }, async ([CC, lanes], context) => {
  const obstacle = UNAVAILABLE ?? lacking(CC);
  context.skip(obstacle !== undefined, obstacle);
  const env = { CC, HALYARD_CPU_NATIVE_LANES: lanes };
  const command = ["../conformance/bin/halyard-conformance.js", "@halyard/cpu-native", "--import", "@halyard/cpu"];
  const { exit, output } = await runNode(
    [...command, "--device", "cpu-native", "--second-device", "cpu"],
    env,
    TIMEOUT_MS,
  );
  expect(exit, output.replace(/^.* (ok|skip) .*\n/gm, "")).toBe(0);
});
