// Oclgrind simulates a device, and reports races, divergent barriers, stray accesses and uninitialised reads.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dtypeInfo } from "@halyard/core";
import { lowerLaunch, printKernel } from "@halyard/core/plugin";
import { describe, expect, onTestFinished, test } from "vitest";
import { traceKernel } from "../../../packages/conformance/src/cases/kernels/random/oracle.ts";
import { randomRangeKernel } from "../../../packages/conformance/src/cases/kernels/random/ranges.ts";
import { GPU_LAUNCHES } from "../../../packages/conformance/test/kernels/schedules.ts";
import { kernelFeatures, OPENCL_C } from "../src/dialect.ts";

const missing = spawnSync("oclgrind-kernel", ["--version"]).status !== 0 && !process.env.CI;
if (missing) console.warn("SKIPPED the search for races: install Debian's oclgrind");

const SCALAR_TYPES = { bool: "uint", int32: "int", uint32: "uint", float32: "float" };

/** What Oclgrind has to say of a launch. `edit` may change the source first. */
function complaints({ kernel, grid, args }, edit = (source) => source) {
  const { program, launch } = lowerLaunch(kernel, grid, args, kernelFeatures(256, 32_768));
  const { source, entryPoint } = printKernel(program, OPENCL_C);
  const points = launch.grid.reduce((count, size) => count * size);
  const values = (type, list) => `<size=${list.length * (type === "uchar" ? 1 : 4)} ${type}> ${list.join(" ")}`;
  const simulation = [
    "kernel.cl",
    entryPoint,
    `${points * (program.workgroupSize ?? 1)} 1 1`,
    `${program.workgroupSize ?? 1} 1 1`,
    ...launch.arrays.flatMap((bytes, at) => {
      const { bytes: elementBytes } = dtypeInfo(program.arrays[at].dtype);
      return [values("uchar", bytes.length > 0 ? bytes : Array(elementBytes).fill(0)), "<size=8 ulong> 0"];
    }),
    ...program.scalars.map(({ type }, at) => values(SCALAR_TYPES[type], [launch.scalars[at]])),
    values("uint", [...[0, 1, 2].map((axis) => launch.grid[axis] ?? 1), points]),
  ];
  const cwd = mkdtempSync(join(tmpdir(), "halyard-oclgrind-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "kernel.cl"), edit(source));
  writeFileSync(join(cwd, "kernel.sim"), `${simulation.join("\n")}\n`);
  const flags = [
    "--data-races",
    "--uninitialized",
    "--build-options",
    "-w -cl-opt-disable",
    "--max-errors",
    "300",
    "kernel.sim",
  ];
  const { status, signal, stderr } = spawnSync("oclgrind-kernel", flags, { cwd, encoding: "utf8" });
  return status === 0 ? stderr : `${stderr}ended with ${signal ?? status}`;
}

const softmax = GPU_LAUNCHES.find(({ name }) => name === "softmax");

describe.skipIf(missing)("Oclgrind", { timeout: 120_000 }, () => {
  test.each(GPU_LAUNCHES)("finds nothing in $name", (launch) => {
    expect(complaints(launch)).toBe("");
  });

  // These seeds give launches that are small enough to simulate.
  test.each([1, 2, 5, 13, 17])("finds nothing in the random kernel with seed %i", (seed) => {
    const random = randomRangeKernel(seed);
    expect(complaints({ kernel: traceKernel(random), grid: random.grid, args: random.arrays })).toBe("");
  });

  test.each([
    ["a missing barrier", /barrier\(.*\);/, "", /data race/],
    ["a barrier that some skip", /barrier\(.*\);/, "if (get_local_id(0) < 9) { $& }", /divergence/],
    ["a missing store", /\w+_partial\[\w+\] = .*;/, "", /[uU]ninitialized/],
  ])("finds %s that is planted", (_, place, replacement, report) => {
    expect(complaints(softmax, (source) => source.replace(place, replacement))).toMatch(report);
  });
});
