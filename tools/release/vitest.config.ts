import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // build/ holds the released commit, which has tests of its own.
    dir: "test",
    // The slowest checks download packages and build the workspace from nothing.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxConcurrency: 3,
  },
});
