import { readFile, writeFile } from "node:fs/promises";
import { chart } from "./chart.ts";
import { withHeadlines } from "./headline.ts";
import { type SuiteResult, withFigures } from "./markdown.ts";

/** Puts the suites' figures into the pages of the repository at `root`, and gives the paths that it wrote. */
export async function record(results: readonly SuiteResult[], root: URL): Promise<string[]> {
  const read = (path: string): Promise<string> => readFile(new URL(path, root), "utf8");
  const page = results.reduce(withFigures, await read("docs/performance.md"));
  const cpu = results.find(({ name }) => name === "cpu");
  const files = {
    "docs/performance.md": page,
    "README.md": withHeadlines(await read("README.md"), page),
    ...(cpu && { "docs/performance.svg": chart(cpu.rows) }),
  };
  for (const [path, text] of Object.entries(files)) await writeFile(new URL(path, root), text);
  return Object.keys(files);
}
