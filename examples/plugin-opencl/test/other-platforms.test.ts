import { defineConformanceTests } from "@halyard/conformance";
import "@halyard/cpu";
import "@halyard/webgpu";
import { afterAll, test } from "vitest";
import { describeOn } from "./support.ts";

process.env.VK_ICD_FILENAMES ??= process.env.HALYARD_SWIFTSHADER_ICD ?? "/usr/lib/chromium/vk_swiftshader_icd.json";

// The cases in which each device copies from, copies to and waits for the other.
const filter = /^two devices: (?!a tensor)|^images: .*device|^random programs: .*two devices/;

for (const secondDevice of ["cpu", "webgpu"]) {
  await describeOn(["opencl", secondDevice], `opencl with ${secondDevice}`, () => {
    defineConformanceTests({ test, afterAll }, { device: "opencl", secondDevice, filter });
  });
}
