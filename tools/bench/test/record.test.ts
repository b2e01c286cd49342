import { cp, readFile } from "node:fs/promises";
import { expect, test, vi } from "vitest";
import { runRow } from "../src/harness/contest.ts";
import { withHeadlines } from "../src/report/headline.ts";
import { marked } from "../src/report/markers.ts";
import { record } from "../src/report/record.ts";
import { samplePlan } from "./sample-plan.ts";
import { suite } from "./sample-suite.ts";

vi.setConfig({ testTimeout: 60_000 });

const ROOT = new URL("../../../", import.meta.url);
const PATHS = ["docs/performance.md", "README.md"];
const pagesIn = (root) => Promise.all(PATHS.map((path) => readFile(new URL(path, root), "utf8")));

const [page, readme] = await pagesIn(ROOT);
const plan = await samplePlan();

test("the README's figures are those of docs/performance.md, and none is missing", () => {
  expect(readme).toBe(withHeadlines(readme, page));
  expect(marked(readme, "headlines")).not.toContain("not measured");
});

test("the README has no time or ratio outside its headlines", () => {
  const prose = readme.replace(marked(readme, "headlines"), "");
  expect(prose.match(/\d(×(?!\d)| (ns|µs|ms|GB\/s))/g)).toBeNull();
});

test("recording a suite rewrites its table and its headlines, and no others", async () => {
  const copy = new URL("copy/", plan.entry);
  for (const path of PATHS) await cp(new URL(path, ROOT), new URL(path, copy));
  const row = suite.rows.find(({ name }) => name === "headline");
  const rows = [await runRow("sample", row, plan)];
  expect(await record([{ name: "formulas", rows, gauges: [] }], copy)).toEqual(PATHS);

  const [newPage, newReadme] = await pagesIn(copy);
  const table = marked(newPage, "formulas");
  expect(table).toContain("| Matrix product, 1024³ | 20 ms | 4.5× | 2.5× | 0.5× |");
  expect(newPage).toBe(page.replace(marked(page, "formulas"), table));

  const withLastCell = (text, work, cell) =>
    text.replace(new RegExp(`^(\\| ${work}.*\\| ).* \\|$`, "m"), `$1${cell} |`);
  const withProduct = withLastCell(readme, "Matrix product", "20 ms, **2.5×** jax-js");
  expect(newReadme).toBe(withLastCell(withProduct, "Softmax", "not measured"));
});
