import { expect, test } from "vitest";
import { findAdapter } from "../src/platform.ts";

test("an adapter that has only compatibility mode is found, but one with the core features comes first", async () => {
  const gpuDouble = (adapters) => ({
    requestAdapter: async ({ featureLevel = "core" }) => adapters[featureLevel] ?? null,
  });
  expect(await findAdapter(gpuDouble({ compatibility: "old" }), {})).toBe("old");
  expect(await findAdapter(gpuDouble({ compatibility: "old", core: "new" }), {})).toBe("new");
});
