// docs/plugins.md shows this package's code, and tells what it does.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
const unindented = (code) => code.replace(/^ +/gm, "");

const excerpts = [...read("docs/plugins.md").matchAll(/^<!-- (\S+) -->\n```\w+\n(.*?)^```$/gms)].map(
  ([, path, code]) => ({ path, code }),
);

test("the page holds the whole platform", () => {
  expect(excerpts[0].code).toBe(read("examples/plugin-minimal/src/index.ts"));
});

test.each(excerpts)("the page quotes $path as it is", ({ path, code }) => {
  expect(unindented(read(path))).toContain(unindented(code));
});

test("try.ts prints what its comment says", () => {
  const [, promised] = /console\.log.*\/\/ (.*\n)/.exec(read("examples/plugin-minimal/src/try.ts"));
  expect(execFileSync(process.execPath, ["dist/try.js"], { encoding: "utf8" })).toBe(promised);
}, 60_000);

test("kernels.ts passes the kit's cases of launches, run as the page says", () => {
  const args = ["./dist/kernels.js", "--device", "heap-kernels", "--filter", "kernel launches"];
  expect(read("docs/plugins.md")).toContain(`halyard-conformance ${args.slice(0, 4).join(" ")} "${args[4]}"`);
  const report = execFileSync("node_modules/.bin/halyard-conformance", args, { encoding: "utf8", stdio: "pipe" });
  expect(report).toMatch(/: [1-9]\d* passed, 0 failed, 0 skipped/);
}, 60_000);
