// Installs examples/recipes as a user would, and runs each recipe on the real library that it is for.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROW_COUNTS, WEIGHTS, WIDTH } from "../../../examples/recipes/test/model.ts";
import { buildSite } from "../../../packages/webgpu/test/support/chromium.ts";
import { COMPONENTS, reportMissing } from "../../../packages/webgpu/test/support/components.ts";
import { OnnxGraph } from "../../bench/src/peers/onnx-graph.ts";
import { Sandbox } from "../src/installs/sandbox.ts";
import { checkOutput, promisedLines } from "../src/pages/output.ts";
import { installRecipes } from "../src/recipes/project.ts";
import { run, runToEnd } from "../src/run.ts";

const sandbox = new Sandbox();
let project = "";

const node = (...args: string[]) => run(process.execPath, args, { cwd: project });

function writeModels(folder: string) {
  mkdirSync(folder);
  for (const [name, rows] of Object.entries(ROW_COUNTS)) {
    const graph = new OnnxGraph();
    const product = graph.node("MatMul", ["x", graph.constant(WEIGHTS, [WIDTH, WIDTH])]);
    writeFileSync(join(folder, name), graph.model([rows, WIDTH], product));
  }
}

beforeAll(async () => {
  project = await installRecipes(sandbox);
  writeModels(join(project, "public"));
  // This checks the types too.
  await node(createRequire(import.meta.url).resolve("typescript/bin/tsc"));
});
afterAll(() => sandbox.remove());

describe.concurrent("in Node", () => {
  test.each(["onnx-node", "sharp"])("%s", async (name) => {
    expect(await node("--test", "--test-reporter=tap", `dist/test/node/${name}.test.js`)).toMatch(/^# pass 2$/m);
  });

  const JSDOM = ["--env=jsdom"];
  const MODULES = { flags: ["--experimental-vm-modules"], config: "{}" };
  const BABEL = { flags: [], config: "with-babel.config.js" };

  test.each([
    { name: "with ES modules", ...MODULES, more: [] },
    { name: "with ES modules, in jsdom", ...MODULES, more: JSDOM },
    { name: "with Babel", ...BABEL, more: [] },
    { name: "with Babel, in jsdom", ...BABEL, more: JSDOM },
  ])("Jest $name", async ({ flags, config, more }) => {
    const jest = [join(project, "node_modules/jest/bin/jest.js"), `--config=${config}`, ...more];
    const options = ["--json", "--testTimeout=30000", `--cacheDirectory=${join(project, "jest-cache")}`];
    const report = await run(process.execPath, [...flags, ...jest, ...options], { cwd: join(project, "src/jest") });
    expect(JSON.parse(report)).toMatchObject({ numPassedTests: 2, numTotalTests: 2 });
  });

  // With this flag, Node is as it was before it could require an ES module.
  const OLDER_NODE = "--no-experimental-require-module";

  test.each([
    ["require.cjs", []],
    ["import.cjs", [OLDER_NODE]],
  ])("CommonJS, by %s", async (name, flags) => {
    const file = join(project, "src/commonjs", name);
    const code = readFileSync(file, "utf8");
    expect(promisedLines(code)).not.toEqual([]);
    checkOutput(code, await node(...flags, file));
  });

  test("an older Node refuses require.cjs", async () => {
    const { errors } = await runToEnd(process.execPath, [OLDER_NODE, "src/commonjs/require.cjs"], { cwd: project });
    expect(errors).toContain("ERR_REQUIRE_ESM");
  });
});

const { chromium } = COMPONENTS;
if (chromium.path === undefined) reportMissing("The recipes for browsers", chromium.remedy);

describe.skipIf(chromium.path === undefined)("in Chromium", () => {
  let site: Awaited<ReturnType<typeof buildSite>>;
  beforeAll(async () => {
    site = await buildSite(pathToFileURL(project));
  });
  afterAll(() => site?.close());

  test.each(["onnx-web", "three", "video"])("%s", { timeout: 120_000 }, async (name) => {
    const { page, errors } = await site.visit({ isolated: false });
    const screenshot = async () => (await page.locator("canvas").screenshot()).toString("base64");
    await page.exposeFunction("screenshotCanvas", screenshot);
    await page.evaluate((name) => globalThis.recipes[name](), name);
    expect(errors).toEqual([]);
    await page.close();
  });
});
