// How the compatibility check judges a run, and what it says where it cannot start.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { regressions, runKit } from "../../src/compatibility/kit.ts";
import { RELEASED_COMMIT, unpack } from "../../src/compatibility/released.ts";
import { run } from "../../src/run.ts";
import { ROOT } from "../../src/workspace.ts";

const folder = mkdtempSync(join(tmpdir(), "halyard-compatibility-"));
afterAll(() => rmSync(folder, { recursive: true }));

const LISTED = [{ case: "a: old", failure: /nothing was thrown/, reason: "floats are allowed" }];

test.each([
  ["old", "passed", undefined, [], undefined],
  ["old", "failed", "1 is not 2", [], "fails: 1 is not 2"],
  ["old", "failed", "nothing was thrown", LISTED, undefined],
  ["old", "failed", "1 is not 2", LISTED, "fails: 1 is not 2"],
  ["old", "passed", undefined, LISTED, "is listed as failing, but passes"],
  ["new", "passed", undefined, LISTED, "the kit has no such case"],
  ["old", "skipped", "no pinned memory", [], undefined],
  ["old", "skipped", "no kernels", [], "is now skipped: no kernels"],
  ["new", "skipped", "no kernels", [], undefined],
])("the %s case, %s with %j, when the list is %j", (name, status, reason, failures, problem) => {
  const expected = { skips: /pinned/, releasedCases: new Set(["a: old"]), failures };
  expect(regressions([{ topic: "a", name, status, reason }], expected)).toEqual(
    problem === undefined ? [] : [expect.stringContaining(problem)],
  );
});

test("an unhandled rejection fails a run whose cases all pass", async () => {
  const stray = join(folder, "stray.mjs");
  writeFileSync(stray, 'Promise.reject(new Error("stray"));');
  const backend = { module: "@halyard/cpu", args: ["--import", stray, "--filter", "bytes: "] };
  await expect(runKit(join(ROOT, "packages/conformance/bin/halyard-conformance.js"), backend)).rejects.toThrow(
    "nothing handled a rejection",
  );
});

test("a clone without the released commit is told how to fetch it", async () => {
  await run("git", ["init"], { cwd: folder });
  await expect(unpack(RELEASED_COMMIT, join(folder, "released"), folder)).rejects.toThrow("git fetch --unshallow");
});
