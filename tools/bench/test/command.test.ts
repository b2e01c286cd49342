import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";

vi.setConfig({ testTimeout: 180_000 });

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));
const bench = (...args) => spawnSync(process.execPath, [MAIN, ...args], { encoding: "utf8" });

test("a quick run gives right results without the libraries", () => {
  const { status, stdout, stderr } = bench("--quick", "preprocess", "mandelbrot", "chain", "allocate-4kib", "bundle");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout.match(/^ {2}Halyard +[\d.]+ .?s /gm)).toHaveLength(4);
  expect(stdout).toMatch(/≤ 95 kB: [\d.]+ kB/);
  expect(stdout).not.toContain("jax-js");
});

test.each([
  [["nonesuch"], 'no suite or row is named "nonesuch"'],
  [["--peer", "nonesuch"], 'no peer is named "nonesuch"'],
  [["--write", "--quick"], "whole suites"],
  [["--write", "tanh"], "whole suites"],
])("%j is refused", (args, message) => {
  expect(bench(...args)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(message) });
});
