// Core chooses between many paths by what a backend offers. Together these doubles lead the cases down all of them.

import { registerPlatform } from "@halyard/core/plugin";
import { afterAll, describe, expect, test } from "vitest";
import { type DoubleDevice, type DoubleOptions, doublePlatform } from "../../core/test/doubles/backend.ts";
import { Random } from "../src/harness/random.ts";
import { defineConformanceTests } from "../src/index.ts";

const random = new Random(1);
const uneven = () => random.pick([0, 0, 0, 1, 1, 5]);
const WEBGPU_DTYPES = "bool int8 int16 int32 uint8 uint16 uint32 float16 bfloat16 float32".split(" ");

const DOUBLES: Record<string, DoubleOptions> = {
  "host-visible": { delay: undefined, hostVisible: true },
  "single-queue": {
    delay: uneven,
    promises: true,
    deviceWaits: false,
    nativeImages: true,
    asyncCompile: true,
    kernelDTypes: WEBGPU_DTYPES,
  },
  "peer-streams": { delay: uneven, peers: true, memoryKinds: ["device", "pinned", "managed"] },
};

/** The double's kernels run in the interpreter, on this thread: it blocks, and is the oracle of the kernel cases. */
const filter = /^(?!kernel|random kernels|.*timer keeps firing)/;

const opened: DoubleDevice[] = [];
for (const [name, options] of Object.entries(DOUBLES)) {
  const platform = doublePlatform(name, options);
  const openDevice = async (request) => opened[opened.push(await platform.openDevice(request)) - 1];
  registerPlatform({ ...platform, openDevice });
}

describe.for([
  ["host-visible", "peer-streams"],
  ["single-queue", "host-visible"],
  ["peer-streams", undefined],
])("%s", ([device, secondDevice]) => {
  defineConformanceTests({ test, afterAll }, { device, secondDevice, filter });
});

test("core kept the contract throughout, and every device was closed", () => {
  expect(opened.flatMap(({ breaches }) => breaches)).toEqual([]);
  expect(new Set(opened.map(({ calls }) => calls.close))).toEqual(new Set([1]));
});
