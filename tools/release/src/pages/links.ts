import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import { marked, type Token } from "marked";
import { ROOT } from "../workspace.ts";
import { readPage } from "./page.ts";

function anchors(page: readonly Token[]): string[] {
  const slugger = new Slugger();
  return page.flatMap((token) => (token.type === "heading" ? [slugger.slug(token.text)] : []));
}

/** The relative links of the page at `path` that lead to no file, or to no heading in it. */
export function brokenLinks(path: string, page: Token[] = readPage(path)): string[] {
  const links: string[] = [];
  marked.walkTokens(page, (token) => {
    if ((token.type === "link" || token.type === "image") && !URL.canParse(token.href)) links.push(token.href);
  });
  return links.filter((link) => {
    const [file, anchor] = decodeURI(link).split("#");
    const target = file ? join(dirname(path), file) : path;
    if (!existsSync(join(ROOT, target))) return true;
    return anchor !== undefined && target.endsWith(".md") && !anchors(readPage(target)).includes(anchor);
  });
}
