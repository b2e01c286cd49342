import { defineConformanceTests } from "@halyard/conformance";
import "@halyard/cuda-native";
import { afterAll, describe, test } from "vitest";

describe("on the driver double", () => {
  defineConformanceTests({ test, afterAll }, { device: "cuda:0", secondDevice: "cuda:1" });
});
