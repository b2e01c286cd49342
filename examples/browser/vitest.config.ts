import { defineConfig } from "vitest/config";
import { COMPONENTS, reportMissing } from "../../packages/webgpu/test/support/components.ts";

const { path, remedy } = COMPONENTS.chromium;
if (path === undefined) reportMissing("the browser example's tests of its page", remedy);

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "long" ? "test/long/*.test.ts" : "test/*.test.ts"],
    exclude: path ? [] : ["**/page.test.ts"],
    passWithNoTests: !path,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 60_000 } },
  },
}));
