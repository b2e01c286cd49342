// Joins a page's code blocks into programs, by the rules in CONTRIBUTING.md.

import type { Token } from "marked";
import ts from "typescript";
import { type CodeBlock, codeBlocks } from "./page.ts";
import { isQuotation } from "./quotations.ts";

/** One program of a page. */
export interface Example {
  language: "ts" | "js";
  /** The line of the page on which it starts. */
  line: number;
  /** Each line stands where it does in the page, so an error's line number is the page's. */
  code: string;
  /** False if it is only type-checked. */
  runs: boolean;
}

const importsOf = (code: string): string[] => ts.preProcessFile(code).importedFiles.map(({ fileName }) => fileName);

function continues(example: Example, block: CodeBlock): boolean {
  const imported = importsOf(example.code);
  return !importsOf(block.code).some((name) => imported.includes(name));
}

/** The programs of a page, in order. */
export function examplesOf(page: readonly Token[]): Example[] {
  const examples: Example[] = [];
  for (const block of codeBlocks(page)) {
    const { language, lineOffset } = block;
    if ((language !== "ts" && language !== "js") || isQuotation(block)) continue;

    let example = examples.findLast((earlier) => earlier.language === language);
    if (example === undefined || language === "js" || !continues(example, block)) {
      example = { language, line: lineOffset + 1, code: "", runs: true };
      examples.push(example);
    }
    example.code += "\n".repeat(lineOffset + 1 - example.code.split("\n").length) + block.code;
    if (block.note.startsWith("not run: ")) example.runs = false;
  }
  return examples;
}
