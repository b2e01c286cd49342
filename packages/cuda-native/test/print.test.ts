import { lowerLaunch } from "@halyard/core/plugin";
import { expect, test } from "vitest";
import { GPU_LAUNCHES } from "../../conformance/test/kernels/schedules.ts";
import { kernelFeaturesOf } from "../src/kernels/dialect.ts";
import { printCuda } from "../src/kernels/print.ts";

const printed = ({ kernel, grid, args }, architecture = 90) =>
  printCuda(lowerLaunch(kernel, grid, args, kernelFeaturesOf(architecture)).program);

test.each(GPU_LAUNCHES.filter(({ name }) => name !== "cast_uint8"))(
  "$name prints as readable CUDA C++",
  async (launch) => {
    await expect(printed(launch).source).toMatchFileSnapshot(`snapshots/${launch.name}.cu`);
  },
);

test("a GPU that has no dot instruction gets none", () => {
  const dots = GPU_LAUNCHES.find(({ name }) => name === "dots");
  expect([60, 61].map((architecture) => printed(dots, architecture).source.includes("__dp4a"))).toEqual([false, true]);
});

test("the largest grid needs no thread past 2^31", () => {
  expect(printed(GPU_LAUNCHES[0]).blocksFor(2 ** 31 - 1)).toBe(2 ** 23);
});
