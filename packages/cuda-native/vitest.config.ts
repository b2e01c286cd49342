import { defineConfig } from "vitest/config";
import { doubleEnvironment, MISSING } from "./test/double/build.ts";

function withDouble(files: string): string[] {
  if (MISSING === undefined) return [files];
  const message = `${files} (cuda.h, NVRTC, and the conformance kit on the driver double): ${MISSING}`;
  if (process.env.CI) throw new Error(`CI cannot run ${message}`);
  console.warn(`SKIPPED ${message}`);
  return [];
}

export default defineConfig(({ mode }) => ({
  test: {
    include:
      mode === "long"
        ? withDouble("test/long/*.test.ts")
        : ["test/*.test.ts", ...withDouble("test/with-double/*.test.ts")],
    passWithNoTests: MISSING !== undefined,
    globalSetup: MISSING === undefined ? ["test/support/setup.ts"] : [],
    env: doubleEnvironment(),
    // The double aborts when it is misused, which must not take the runner with it.
    pool: "forks",
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
