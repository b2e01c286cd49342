import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Token } from "marked";
import { ROOT } from "../workspace.ts";
import { type CodeBlock, codeBlocks } from "./page.ts";

/** A block under a source file's path is a quotation. The docs check does not run it, as that file has its own tests. */
export const isQuotation = ({ note }: CodeBlock): boolean => /^\S+\.(ts|c?js)$/.test(note);

const unindented = (code: string): string => code.replace(/^ +/gm, "");

/** The files that do not hold what a page quotes from them. */
export function misquotedFiles(page: readonly Token[]): string[] {
  return codeBlocks(page)
    .filter(isQuotation)
    .filter(({ note, code }) => !unindented(readFileSync(join(ROOT, note), "utf8")).includes(unindented(code)))
    .map(({ note }) => note);
}
