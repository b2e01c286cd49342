// The full soak takes minutes. This short one keeps the script itself from rotting.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));
const soak = (...args: string[]) => spawnSync(process.execPath, [MAIN, ...args], { encoding: "utf8" });

test("every scenario runs on the cpu", { timeout: 180_000 }, () => {
  const { status, stdout, stderr } = soak("--device", "cpu", "--scale", "0.004");
  expect(status, stdout + stderr).toBe(0);
  expect(stdout.match(/^ok +cpu:0 \w+/gm)).toHaveLength(5);
});

test.for([
  [["stress"], 'there is no scenario "stress"'],
  [["--scale", "0"], "--scale takes a number above 0"],
])("%j is refused", { timeout: 60_000 }, ([args, message]) => {
  expect(soak(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
