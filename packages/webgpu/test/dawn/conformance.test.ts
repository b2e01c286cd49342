import { defineConformanceTests } from "@halyard/conformance";
import "@halyard/cpu";
import "@halyard/webgpu";
import { afterAll, describe, test } from "vitest";

defineConformanceTests({ test, afterAll }, { device: "webgpu", secondDevice: "cpu" });

describe("beside another webgpu device", () => {
  defineConformanceTests({ test, afterAll }, { device: "webgpu", filter: /two devices|another device/ });
});
