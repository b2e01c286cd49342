import { defineConformanceTests } from "@halyard/conformance";
import { afterAll, test } from "vitest";
import "../src/index.ts";

defineConformanceTests({ test, afterAll }, { device: "heap" });
