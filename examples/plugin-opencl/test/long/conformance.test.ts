import { expect, test } from "vitest";
import { describeOn, run } from "../support.ts";

await describeOn(["opencl"], "the conformance kit", () => {
  test("passes, run as `pnpm conformance` runs it", async () => {
    const { exit, output } = await run("node_modules/.bin/halyard-conformance", ["./dist/index.js"]);
    expect(exit, output).toBe(0);
    expect(output).not.toMatch(/runs no kernels|no native handles/);
  });
});
