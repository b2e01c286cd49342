import { join } from "node:path";
import { expect, test } from "vitest";
import { brokenLinks } from "../src/pages/links.ts";
import { checkOutput } from "../src/pages/output.ts";
import { MANUAL, PAGES, readPage } from "../src/pages/page.ts";
import { runProgram, writePrograms } from "../src/pages/programs.ts";
import { misquotedFiles } from "../src/pages/quotations.ts";
import { createProgram, typeErrors } from "../src/typescript.ts";
import { ROOT, SCRATCH } from "../src/workspace.ts";

const examples = writePrograms(ROOT, MANUAL, join(SCRATCH, "pages"));

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  expect(brokenLinks(page)).toEqual([]);
});

test.each(MANUAL)("%s quotes files as they are", (page) => {
  expect(misquotedFiles(readPage(page))).toEqual([]);
});

test("the examples type-check", () => {
  expect(typeErrors(createProgram(examples.map(({ file }) => file)))).toBe("");
});

test.concurrent.each(examples.filter(({ runs }) => runs))("$page, line $line, prints what it says", async (example) => {
  checkOutput(example.code, await runProgram(example));
});
