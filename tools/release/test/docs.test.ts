import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transform } from "esbuild";
import { expect, test } from "vitest";
import { examplesOf } from "../src/pages/examples.ts";
import { brokenLinks } from "../src/pages/links.ts";
import { checkOutput } from "../src/pages/output.ts";
import { MANUAL, PAGES, readPage } from "../src/pages/page.ts";
import { run } from "../src/run.ts";
import { createProgram, typeErrors } from "../src/typescript.ts";
import { SCRATCH } from "../src/workspace.ts";

// Chromium's software driver is added to those that the machine has, so that WebGPU's examples run without a GPU.
const env = { VK_ADD_DRIVER_FILES: "/usr/lib/chromium/vk_swiftshader_icd.json" };

const folder = join(SCRATCH, "pages");
rmSync(folder, { recursive: true, force: true });

const examples = MANUAL.flatMap((page) =>
  examplesOf(readPage(page)).map((example) => {
    const file = join(folder, page, `${example.line}.${example.language}`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, example.code);
    return { ...example, page, file };
  }),
);

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  expect(brokenLinks(page)).toEqual([]);
});

test("the examples type-check", () => {
  expect(typeErrors(createProgram(examples.map(({ file }) => file)))).toBe("");
});

test.concurrent.each(examples.filter(({ runs }) => runs))(
  "$page, line $line, prints what it says",
  async ({ language, code, file }) => {
    const script = file.replace(/\.ts$/, ".js");
    if (language === "ts") writeFileSync(script, (await transform(code, { loader: "ts", target: "node20" })).code);
    checkOutput(code, await run(process.execPath, [script], { cwd: dirname(file), env }));
  },
);
