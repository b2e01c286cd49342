// The checks of the manual can fail, and read pages as CONTRIBUTING.md says.

import { marked } from "marked";
import { expect, test } from "vitest";
import { examplesOf } from "../src/pages/examples.ts";
import { brokenLinks } from "../src/pages/links.ts";
import { checkOutput } from "../src/pages/output.ts";
import { misquotedFiles } from "../src/pages/quotations.ts";

const block = (language, code, note) => `${note ? `<!-- ${note} -->\n` : ""}\`\`\`${language}\n${code}\n\`\`\`\n\n`;
const examples = (...blocks) => examplesOf(marked.lexer(blocks.join("")));

test("ts blocks join, past a js block, and keep their line numbers", () => {
  expect(examples(block("ts", "a;"), block("js", "b;"), block("sh", "c"), block("ts", "d;"))).toEqual([
    { language: "ts", line: 2, code: `\na;${"\n".repeat(12)}d;`, runs: true },
    { language: "js", line: 6, code: "\n\n\n\n\nb;", runs: true },
  ]);
});

test("importing a module again starts a new program", () => {
  const found = examples(block("ts", 'import "a";'), block("ts", 'import "b";'), block("ts", 'import "a";'));
  expect(found.map(({ line }) => line)).toEqual([2, 10]);
});

test("a note keeps one program from running, and a quotation is left out", () => {
  const found = examples(
    block("ts", 'import "a";', "not run: needs a GPU"),
    block("ts", 'import "a";'),
    block("ts", 'import "a";', "examples/a.ts"),
  );
  expect(found.map(({ runs }) => runs)).toEqual([false, true]);
});

test.each([
  ["console.log(y); // Int32Array [1, 4]", "Int32Array(2) [ 1, 4 ]\n", "Int32Array(2) [ 1, 5 ]\n"],
  ["console.log(y);\n// [[1], [2]]", "[\n  [ 1 ],\n  [ 2 ]\n]\n", "[ [ 1 ] ]\n"],
  ["console.log(y); // about [0.299]", "Float32Array(1) [ 0.29899999 ]\n", "Float32Array(1) [ 0.298 ]\n"],
  ["console.log(a); // 1\nconsole.log(b); // 2", "1\nother\n2\n", "2\n1\n"],
  ["console.log(a); // 1", "1\n", "11\n"],
])("the output of %j is compared", (code, right, wrong) => {
  checkOutput(code, right);
  expect(() => checkOutput(code, wrong)).toThrow("a comment promises");
});

test("a link to a missing file or heading is found", () => {
  const links = ["../LICENSE", "gone.md", "../README.md#halyard", "../README.md#gone", "https://example.com/gone"];
  const page = marked.lexer(links.map((link) => `- [text](${link})\n`).join(""));
  expect(brokenLinks("docs/install.md", page)).toEqual(["gone.md", "../README.md#gone"]);
});

test("a quotation that its file does not hold is found", () => {
  const file = "examples/recipes/src/commonjs/require.cjs";
  const misquoted = (code) => misquotedFiles(marked.lexer(block("js", code, file)));
  expect(misquoted("await device.close();\n}")).toEqual([]);
  expect(misquoted("await device.open();\n}")).toEqual([file]);
});
