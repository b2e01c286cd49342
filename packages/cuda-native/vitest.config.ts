import { defineConfig } from "vitest/config";
import { doubleEnvironment, MISSING } from "./test/double/build.ts";

const WITH_DOUBLE = "test/with-double/*.test.ts";

if (MISSING !== undefined) {
  const message = `${WITH_DOUBLE} (cuda.h, NVRTC, and the conformance kit on the driver double): ${MISSING}`;
  if (process.env.CI) throw new Error(`CI cannot run ${message}`);
  console.warn(`SKIPPED ${message}`);
}

export default defineConfig({
  test: {
    include: ["test/*.test.ts", ...(MISSING === undefined ? [WITH_DOUBLE] : [])],
    globalSetup: MISSING === undefined ? ["test/support/setup.ts"] : [],
    env: doubleEnvironment(),
    // The double aborts when it is misused, which must not take the runner with it.
    pool: "forks",
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
