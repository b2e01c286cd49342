import { defineConfig } from "vitest/config";

// The slowest checks download packages and build the workspace from nothing.
export default defineConfig({ test: { testTimeout: 600_000, hookTimeout: 600_000, maxConcurrency: 3 } });
