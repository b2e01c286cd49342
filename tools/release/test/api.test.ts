import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Surface } from "../src/api/report.ts";
import { run } from "../src/run.ts";
import { createProgram } from "../src/typescript.ts";
import { ENTRY_POINTS, SCRATCH } from "../src/workspace.ts";

const file = join(SCRATCH, "entry-points.ts");
mkdirSync(SCRATCH, { recursive: true });
writeFileSync(file, ENTRY_POINTS.map((name) => `import {} from "${name}";\n`).join(""));
const program = createProgram([file]);
const surface = new Surface(program, file);

describe.each(ENTRY_POINTS)("%s", (name) => {
  test("is as its report says (if the change is meant, run pnpm api:update)", async () => {
    const report = `../api/${name.replace("@halyard/", "").replace("/", "-")}.txt`;
    await expect(surface.report(name)).toMatchFileSnapshot(report);
  });

  test("exports the values that it declares, and no others", async () => {
    const script = `import("${name}").then((module) => console.log(JSON.stringify(Object.keys(module))))`;
    const exported = JSON.parse(await run(process.execPath, ["--eval", script], { cwd: SCRATCH }));
    expect(exported.sort()).toEqual(surface.values(name).sort());
  });
});

test("no declaration file holds an internal member", () => {
  const files = program.getSourceFiles().filter(({ fileName }) => /\/packages\/[^/]+\/dist\//.test(fileName));
  expect(files.length).toBeGreaterThanOrEqual(ENTRY_POINTS.length);
  expect(files.filter(({ text }) => text.includes("@internal")).map(({ fileName }) => fileName)).toEqual([]);
});
