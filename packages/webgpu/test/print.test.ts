import { lowerLaunch } from "@halyard/core/plugin";
import { expect, test } from "vitest";
import { GPU_LAUNCHES } from "../../conformance/test/kernels/schedules.ts";
import { kernelFeaturesOf } from "../src/kernel/features.ts";
import { tracedShader } from "../src/kernel/traced.ts";

const LIMITS = {
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupStorageSize: 16384,
};

function printed(name, features = []) {
  const { kernel, grid, args } = GPU_LAUNCHES.find((launch) => launch.name === name);
  const target = kernelFeaturesOf({ limits: LIMITS, features: new Set(features) }, () => true);
  return `${tracedShader(lowerLaunch(kernel, grid, args, target).program).code}\n`;
}

test.each(["cast_uint8", "transpose", "softmax", "dots", "product"])("%s prints as readable WGSL", async (name) => {
  await expect(printed(name)).toMatchFileSnapshot(`snapshots/${name}.wgsl`);
});

test("with subgroups, a softmax uses them", async () => {
  await expect(printed("softmax", ["subgroups"])).toMatchFileSnapshot("snapshots/softmax-subgroups.wgsl");
});
