import { expect, test } from "vitest";
import { input, nativeKernel, outputImage } from "../../src/kernel.ts";
import { launchableOf, PLAIN, RICH } from "./host.ts";

const parameters = { p: outputImage("rgba16float"), n: "int64", x: input("bfloat16") };
const launchable = launchableOf(nativeKernel(parameters, { test: "source", other: undefined }, { name: "mine" }));
const launch = { grid: [1], args: [{ width: 3, height: 2, rowPitch: 32 }, 5n, {}], aliases: undefined };
const slotsOf = ({ stages: [{ program }] }) =>
  program.parameters.map(({ kind, index, name }) => `${kind} ${index} ${name}`);

test("a pitched image is an array and three scalars", () => {
  const variant = launchable.variantFor(PLAIN, launch);
  expect(slotsOf(variant)).toEqual([
    "array 0 p",
    "scalar 0 p_width",
    "scalar 1 p_height",
    "scalar 2 p_rowPitch",
    "scalar 3 n",
    "array 1 x",
  ]);
  expect(variant.stages[0].program).toMatchObject({ name: "mine", source: "source" });
  expect([variant.stages[0].arrays, variant.stages[0].scalars(launch)]).toEqual([
    [0, 2],
    [3, 2, 32, 5n],
  ]);
  expect(launchable.typicalVariant(PLAIN)).toBe(variant);
});

test("a native image is one slot", () => {
  expect(slotsOf(launchable.typicalVariant(RICH))).toEqual(["image 0 p", "scalar 0 n", "array 0 x"]);
});

test("it names its platforms and dtypes, and needs a source", () => {
  expect([launchable.nativePlatforms, launchable.dtypes]).toEqual([["test"], ["int64", "bfloat16"]]);
  for (const sources of [{}, undefined, "source"]) expect(() => nativeKernel({}, sources)).toThrow("sources must be");
});
