import { defineConfig } from "vitest/config";

// Plain Node 20 has no `using`, so the tests' own is compiled away.
export default defineConfig({ esbuild: { target: "es2022" }, test: { testTimeout: 60_000 } });
