import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "long" ? "test/long/*.test.ts" : "test/*.test.ts"],
    // A fault in native code must not take the runner with it.
    pool: "forks",
    maxWorkers: 2,
    testTimeout: 120_000,
  },
}));
