import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: { include: [mode === "long" ? "test/long/*.test.ts" : "test/*.test.ts"] },
}));
