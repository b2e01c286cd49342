import { defineConfig } from "vitest/config";
import { COMPONENTS, reportMissing } from "../../packages/webgpu/test/support/components.ts";

const { path, remedy } = COMPONENTS.chromium;
if (path === undefined) reportMissing("the browser example's tests", remedy);

export default defineConfig({
  test: { include: path ? ["test/*.test.ts"] : [], passWithNoTests: !path, testTimeout: 120_000, hookTimeout: 60_000 },
});
