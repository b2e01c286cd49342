import { defineConformanceTests } from "@halyard/conformance";
import "@halyard/cpu";
import { afterAll, describe, test } from "vitest";

describe("with a thread for each core", () => defineConformanceTests({ test, afterAll }, { device: "cpu" }));

describe("with one thread", () =>
  defineConformanceTests({ test, afterAll }, { device: "cpu", deviceOptions: { threads: 1 } }));
