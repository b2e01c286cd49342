import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "long" ? "test/long/*.test.ts" : "test/*.test.ts"],
    env: { VK_ICD_FILENAMES: (mode === "long" && process.env.HALYARD_LAVAPIPE_ICD) || "/nonexistent.json" },
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
}));
