// Follows docs/install.md outside the checkout, then uses what was installed.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { documented, Sandbox } from "../src/installs/sandbox.ts";
import { examplesOf } from "../src/pages/examples.ts";
import { checkOutput, promisedLines } from "../src/pages/output.ts";
import { readPage } from "../src/pages/page.ts";
import { run } from "../src/run.ts";
import { PUBLISHED, ROOT } from "../src/workspace.ts";

const OLDEST_NODE = "20.12.0";
const NEWEST_LTS_NODE = "24";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const read = (...path) => readFileSync(join(...path), "utf8");

const SOURCES = {
  example: examplesOf(readPage("README.md"))[0].code,
  ...Object.fromEntries(
    ["job", "platforms", "files", "native"].map((name) => [name, read(here("programs"), `${name}.ts`)]),
  ),
};

/** A program as JavaScript for Node 20, which still imports Halyard. */
function scriptOf(contents) {
  const stdin = { contents, loader: "ts", resolveDir: here(".") };
  const options = { bundle: true, format: "esm", target: "node20", external: ["@halyard/*"], write: false };
  return esbuild.buildSync({ stdin, ...options }).outputFiles[0].text;
}

const SCRIPTS = {
  ...Object.fromEntries(Object.entries(SOURCES).map(([name, contents]) => [`${name}.mjs`, scriptOf(contents)])),
  "fusing.mjs": scriptOf(read(here("programs/fusing.ts"))),
};

const sandbox = new Sandbox();
const tarball = ({ name, version }) => join(sandbox.clone, "out", `${name.slice(1).replace("/", "-")}-${version}.tgz`);

async function install(name, commands) {
  const project = sandbox.createProject(name, {
    ...SCRIPTS,
    "example.mts": SOURCES.example,
    "types.mts": read(here("programs/types.ts")),
    "tsconfig.json": documented("TypeScript", "json"),
  });
  expect(await sandbox.shell(commands, project)).not.toContain("unmet peer");
  return project;
}

async function expectToWork(name, project, { node = process.execPath, script = `${name}.mjs` } = {}) {
  const output = await run(node, [script], { cwd: project });
  if (name === "job") expect(output).toMatch(/^right on .* on 2 threads/);
  else expect(promisedLines(SOURCES[name])).not.toEqual([]);
  checkOutput(SOURCES[name], output);
}

const nodeOf = async (version) => (await sandbox.shell(`npx -y node@${version} --print process.execPath`)).trim();

let npmProject = "";

beforeAll(async () => {
  await sandbox.cloneWorkingTree();
  await sandbox.shell(documented("Pack the tarballs"));
  npmProject = await install("npm", documented("With npm"));
});
afterAll(() => sandbox.remove());

describe.concurrent("installing", () => {
  test("from a git URL", async () => {
    const project = await install("git", documented("From a git URL"));
    for (const name of ["example", "job", "platforms", "native"]) await expectToWork(name, project);
  });

  test("with npm", async () => {
    for (const name of Object.keys(SOURCES)) await expectToWork(name, npmProject);
    checkOutput(SOURCES.example, await sandbox.shell(documented("Run the example"), npmProject));
  });

  test("with pnpm, and the kit's command and the declarations work", async () => {
    const project = await install("pnpm", `${documented("With pnpm")} "$HALYARD"/out/halyard-conformance-*.tgz`);
    for (const name of Object.keys(SOURCES)) await expectToWork(name, project);
    const report = await sandbox.shell('pnpm exec halyard-conformance @halyard/cpu --filter "events:"', project);
    expect(report).toMatch(/\b[1-9]\d* passed/);

    const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
    await run(process.execPath, [tsc, "--noEmit", "--skipLibCheck", "false", "--skipDefaultLibCheck"], {
      cwd: project,
    });
  });

  test("core and cpu bring no other package, no install script and no native code", async () => {
    const project = await install("small", 'npm install --offline "$HALYARD"/out/halyard-{core,cpu}-[0-9]*.tgz');
    const { packages } = JSON.parse(read(project, "package-lock.json"));
    expect(Object.keys(packages)).toEqual(["", "node_modules/@halyard/core", "node_modules/@halyard/cpu"]);
    expect(Object.values(packages).filter(({ hasInstallScript }) => hasInstallScript)).toEqual([]);
    const files = readdirSync(join(project, "node_modules"), { recursive: true });
    expect(files.filter((path) => /\.(node|gyp)$/.test(path))).toEqual([]);
    await expectToWork("job", project);
  });

  test.each(["npm", "pnpm"])("%s can leave Dawn out, and the rest still works", async (manager) => {
    const project = await install(
      `${manager}-without-dawn`,
      `echo '${documented("Without Dawn", "json")}' > package.json
       ${manager} add "$HALYARD"/out/halyard-{core,cpu,webgpu}-[0-9]*.tgz`,
    );
    const dawnFiles = (folder) => readdirSync(folder, { recursive: true }).filter((path) => path.endsWith("dawn.node"));
    expect(dawnFiles(npmProject)).not.toEqual([]);
    expect(dawnFiles(project)).toEqual([]);
    await expectToWork("job", project);
    const stdin = { contents: 'export { present } from "@halyard/webgpu";', resolveDir: project };
    const { outputFiles } = await esbuild.build({ stdin, bundle: true, platform: "browser", write: false });
    expect(outputFiles[0].text).toContain("navigator.gpu");
  });

  test("the cpu-native addon can be built again where it was installed", async () => {
    const project = await install("rebuilt", 'npm install "$HALYARD"/out/halyard-{core,cpu-native}-*.tgz');
    await sandbox.shell("rm -r node_modules/@halyard/cpu-native/prebuilds && npx --no halyard-cpu-build", project);
    await expectToWork("native", project);
  });

  test.each([OLDEST_NODE, NEWEST_LTS_NODE])("for Node %s", async (version) => {
    const node = await nodeOf(version);
    expect(await run(node, ["--version"], { cwd: npmProject })).toContain(`v${version}`);
    for (const name of Object.keys(SOURCES)) await expectToWork(name, npmProject, { node });
    if (version === NEWEST_LTS_NODE) await expectToWork("example", npmProject, { node, script: "example.mts" });

    // Only the newer engine has relaxed SIMD. With it, cpu's sums fuse, and must still pass the kit's cases.
    const fuses = version === NEWEST_LTS_NODE;
    expect(Number(await run(node, ["fusing.mjs"], { cwd: npmProject }))).toBe(fuses ? 2 ** -24 : 0);
    const kit = join(ROOT, "packages/conformance/bin/halyard-conformance.js");
    if (fuses) {
      const report = await run(node, [kit, "./packages/cpu/dist/node.js", "--filter", "ranges"], { cwd: ROOT });
      expect(report).toMatch(/\b[1-9]\d* passed, 0 failed/);
    }
  });
});

describe.concurrent.each(PUBLISHED)("the tarball of $name", (manifest) => {
  const lint = (program, ...args) => run(here(`../node_modules/.bin/${program}`), args, { cwd: ROOT });
  const extract = (path) => run("tar", ["-xOf", tarball(manifest), `package/${path}`], { cwd: ROOT });

  test("satisfies publint", () => lint("publint", "run", "--strict", tarball(manifest)));

  test("satisfies attw", () => lint("attw", "--profile", "esm-only", "--no-definitely-typed", tarball(manifest)));

  test("has the licence, a README and no install script", async () => {
    expect(await extract("LICENSE")).toBe(read(ROOT, "LICENSE"));
    expect(await extract("README.md")).toContain(manifest.name);
    const { scripts } = JSON.parse(await extract("package.json"));
    expect(Object.keys(scripts).filter((name) => name.endsWith("install"))).toEqual([]);
  });
});

/** Each writes `name`.mjs of the npm project, minified, into `outdir`. */
const BUNDLERS = {
  esbuild: (name, outdir, platform, external) =>
    esbuild.build({
      entryPoints: [join(npmProject, `${name}.mjs`)],
      outfile: join(outdir, "main.js"),
      bundle: true,
      minify: true,
      format: "esm",
      platform,
      external,
    }),
  Vite: (name, outdir, platform, external) =>
    vite.build({
      root: npmProject,
      configFile: false,
      logLevel: "error",
      ssr: { noExternal: true },
      build: {
        ssr: platform === "node",
        minify: true,
        outDir: outdir,
        // Node stands in for the page, and has no document to preload with.
        modulePreload: false,
        rollupOptions: {
          input: join(npmProject, `${name}.mjs`),
          external,
          output: { entryFileNames: "main.js" },
        },
      },
    }),
};

describe.each(Object.keys(BUNDLERS))("bundling with %s", (bundler) => {
  /** Bundles a program, runs it, and gives the bundle's code. */
  async function bundleAndRun(name, platform, external = []) {
    const outdir = join(npmProject, `${name}-${bundler}`);
    await BUNDLERS[bundler](name, outdir, platform, external);
    await expectToWork(name, outdir, { script: "main.js" });
    const scripts = readdirSync(outdir, { recursive: true }).filter((path) => path.endsWith(".js"));
    const code = scripts.map((path) => read(outdir, path)).join("\n");
    expect(code).not.toMatch(/(from|import)\s*"@halyard\/(cpu|webgpu|io)"/);
    return code;
  }

  test("for Node keeps the workers", async () => {
    await bundleAndRun("job", "node");
  });

  test("for Node keeps every platform", async () => {
    await bundleAndRun("platforms", "node", ["webgpu", "@halyard/cpu-native", "@halyard/cuda-native"]);
  });

  test("for a browser leaves Node out of @halyard/io", async () => {
    expect(await bundleAndRun("files", "browser")).not.toMatch(/["'`]node:|browser-external|fs\/promises/);
  });
});
