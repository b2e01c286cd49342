import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marked, type Token } from "marked";
import { filesInEach, ROOT } from "../workspace.ts";

/** The pages that a checkout has for its users, as paths from its root. */
export function userPagesIn(root: string): string[] {
  return [
    "README.md",
    ...readdirSync(join(root, "docs"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
    ...filesInEach("packages", "README.md", root),
  ];
}

/** The pages whose examples run, as paths from the root. */
export const MANUAL: readonly string[] = [...userPagesIn(ROOT), ...filesInEach("tools", "README.md")];

/** The pages whose links are checked. */
export const PAGES: readonly string[] = [...MANUAL, "CONTRIBUTING.md", ...filesInEach("examples", "README.md")];

/** Parses the page at a path from `root`. */
export function readPage(path: string, root: string = ROOT): Token[] {
  return marked.lexer(readFileSync(join(root, path), "utf8"));
}

/** A fenced block of a page. */
export interface CodeBlock {
  language: string;
  code: string;
  /** How many lines of the page come before the code. */
  lineOffset: number;
  /** The nearest heading above. */
  heading: string;
  /** The text of an HTML comment directly above, or "". */
  note: string;
}

/** The fenced blocks of a page, in order. */
export function codeBlocks(page: readonly Token[]): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  let [lineCount, heading, note] = [0, "", ""];
  for (const token of page) {
    if (token.type === "heading") heading = token.text;
    if (token.type === "code") {
      blocks.push({ language: token.lang ?? "", code: token.text, lineOffset: lineCount + 1, heading, note });
    }
    if (token.type !== "space") note = /^<!-- (.*) -->\s*$/.exec(token.raw)?.[1] ?? "";
    lineCount += token.raw.split("\n").length - 1;
  }
  return blocks;
}
