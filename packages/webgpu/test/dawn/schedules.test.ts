import { runConformance } from "@halyard/conformance";
import { Tensor } from "@halyard/core";
import { registerPlatform } from "@halyard/core/plugin";
import { expect, test } from "vitest";
import { countSchedules, GPU_LAUNCHES } from "../../../conformance/test/kernels/schedules.ts";
import { WebGpuDevice } from "../../src/device.ts";
import { open, requestCallersDevice, STORAGE } from "../support/device.ts";

async function sourceOfSoftmax(device) {
  const { kernel, grid } = GPU_LAUNCHES.find(({ name }) => name === "softmax");
  const [x, y] = [Tensor.zeros([2, 150], { device }), Tensor.zeros([2, 150], { device })];
  return (await device.explain(kernel, grid, { x, y })).source;
}

test("the kit's random kernels reach every schedule", async () => {
  const phrases = ["A thread for each point", "A workgroup for each point", "Tiled product", "Split:"];
  const counts = await countSchedules(await open(), phrases);
  expect(Math.min(...counts), `${counts}`).toBeGreaterThanOrEqual(2);
});

test("a device uses subgroups if and only if it has them", async () => {
  const [rich, bare] = [await open(), await open({ native: await requestCallersDevice() })];
  expect((await sourceOfSoftmax(rich)).includes("subgroupShuffle")).toBe(rich.native.features.has("subgroups"));
  expect(await sourceOfSoftmax(bare)).not.toContain("subgroup");
});

test("ranges are right on a device with the default limits and no features", async () => {
  const native = await requestCallersDevice();
  const openDevice = async ({ onLost }) =>
    new WebGpuDevice(native, { owned: false, bufferUsage: STORAGE, onLost, hasLanguageFeature: () => false });
  const listDevices = async () => [(await openDevice({ onLost() {} })).description];
  registerPlatform({ name: "bare", contractVersion: 1, priority: -1, listDevices, openDevice });
  const { results, passed } = await runConformance({
    device: "bare",
    filter: /^ranges:|sees what|happens once|batch 1 with/,
  });
  expect(results.filter(({ status }) => status === "failed")).toEqual([]);
  expect(passed).toBeGreaterThan(8);
});
