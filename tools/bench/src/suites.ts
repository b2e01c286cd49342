import type { Suite } from "./harness/suite.ts";

/** Every suite, in the order in which they run. Each is loaded on demand, so a contender's process holds only its own. */
const suites: Record<string, () => Promise<{ suite: Suite }>> = {
  cpu: () => import("./cpu/suite.ts"),
  formulas: () => import("./formulas/suite.ts"),
  untuned: () => import("./untuned/suite.ts"),
  native: () => import("./native/suite.ts"),
  models: () => import("./models/suite.ts"),
  memory: () => import("./memory/suite.ts"),
  steps: () => import("./steps/suite.ts"),
  webgpu: () => import("./webgpu/suite.ts"),
  files: () => import("./files/suite.ts"),
  footprint: () => import("./footprint/suite.ts"),
  growth: () => import("./growth/suite.ts"),
};

/** What the command line selects suites by, and what marks their tables in docs/performance.md. */
export const suiteNames = Object.keys(suites);

/** The suite of that name. */
export async function loadSuite(name: string): Promise<Suite> {
  const module = await suites[name]?.();
  if (!module) throw new Error(`there is no suite "${name}"; there are ${suiteNames.join(", ")}`);
  return module.suite;
}
