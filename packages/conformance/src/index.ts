import { allCases } from "./cases/index.ts";
import type { ConformanceCase } from "./harness/case.ts";

export type { Capability } from "./harness/capabilities.ts";
export type { ConformanceCase } from "./harness/case.ts";
export type { ConformanceOptions } from "./harness/session.ts";
export { type CaseResult, type ConformanceReport, type RunOptions, runConformance } from "./run.ts";
export { defineConformanceTests, type TestFramework } from "./vitest.ts";

/** Every case, in the order in which they run. */
export const conformanceCases: readonly ConformanceCase[] = allCases.map(({ topic, name, needs }) => ({
  topic,
  name,
  needs,
}));
