// These run the built command, as a plugin's author would.

import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { conformanceCases } from "../src/index.ts";

const COMMAND = fileURLToPath(new URL("../bin/halyard-conformance.js", import.meta.url));
const MINIMAL = new URL("doubles/minimal.js", import.meta.url);
const project = mkdtempSync(join(tmpdir(), "halyard conformance "));
afterAll(() => rmSync(project, { recursive: true }));

function addFile(path: string, text: string) {
  mkdirSync(dirname(join(project, path)), { recursive: true });
  writeFileSync(join(project, path), text);
}

const addBackend = (path: string, code: string) =>
  addFile(path, `import { registerMinimal } from "${MINIMAL}";\n${code}`);

addFile("node_modules/plugin/package.json", '{ "name": "plugin", "exports": { "import": "./index.mjs" } }');
addBackend("node_modules/plugin/index.mjs", 'registerMinimal("plugin"); console.log("a noisy plugin");');
addBackend("clean.mjs", 'registerMinimal("clean");');
addBackend("two.mjs", 'registerMinimal("one"); registerMinimal("other");');
addBackend("faulty.mjs", 'registerMinimal("faulty", { stream: { fill() {} } });');
addBackend("hung.mjs", 'registerMinimal("hung", { stream: { fill: () => new Promise(() => {}) } });');
addBackend("careless.mjs", 'registerMinimal("careless", { stream: { dispose: () => Promise.reject("oops") } });');
addBackend("clinging.mjs", 'registerMinimal("clinging"); setInterval(() => {}, 1000);');
addBackend("absent.mjs", 'registerMinimal("absent", { listDevices() { throw new Error("no driver"); } });');
addFile("inert.mjs", "");
addFile("throws.mjs", 'throw new Error("a broken module");');

function run(...args: string[]) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [COMMAND, ...args], { cwd: project }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

describe.concurrent("halyard-conformance", { timeout: 180_000 }, () => {
  test("a platform with no optional part passes, with a reason for each skip, in JSON alone", async () => {
    const { code, stdout, stderr } = await run("plugin", "--json", "--seed", "7");
    const report = JSON.parse(stdout);
    expect(report.results.filter(({ status }) => status === "failed")).toEqual([]);
    expect([code, report.seed, report.device.name]).toEqual([0, 7, "plugin:0"]);
    expect(report.results).toMatchObject(conformanceCases);
    expect(report.passed + report.skipped).toBe(conformanceCases.length);
    expect(report.passed).toBeGreaterThan(130);
    const skipped = report.results.filter(({ status }) => status === "skipped");
    expect(skipped.filter(({ reason }) => !reason)).toEqual([]);
    expect(stderr).toMatch(/skip .* \(plugin:0 runs no kernels\)/);
  });

  test("--filter picks cases in any letter case, and each gets a line", async () => {
    const { code, stdout } = await run("clean.mjs", "--filter", "BYTES: five");
    expect(stdout).toMatch(/^1\/1 ok +bytes: five bytes .*\n\nclean:0 .*: 1 passed, 0 failed, 0 skipped/);
    expect(code).toBe(0);
  });

  test("the devices and their options are the ones asked for", async () => {
    const devices = ["--device", "other", "--import", "./clean.mjs", "--second-device", "clean"];
    const options = ["--device-options", '{"description":{"description":"as told"}}'];
    const { code, stdout } = await run("two.mjs", ...devices, ...options, "--filter", "a tensor moves");
    expect([code, stdout]).toEqual([0, expect.stringContaining("other:0 (as told): 1 passed")]);
  });

  test.for([
    ["faulty.mjs", /FAIL bytes: fills take every offset and length\n +the memory around 1 bytes at offset 0/],
    ["hung.mjs", /"bytes: fills take every offset and length" did not finish within 1000 ms/],
    ["careless.mjs", /nothing handled a rejection: oops/],
    ["clinging.mjs", /kept alive by: .*Timeout/],
  ])("%s exits with 1", async ([module, output]) => {
    const timeout = module === "hung.mjs" ? ["--timeout", "1000"] : [];
    const { code, stdout, stderr } = await run(module, "--filter", "fills take", ...timeout);
    expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(output)]);
  });

  test.for([
    [[], "give one module"],
    [["clean.mjs", "cpu"], "give one module"],
    [["clean.mjs", "--devise", "cpu"], "--devise"],
    [["clean.mjs", "--seed", "1e3"], '--seed takes a whole number, but got "1e3"'],
    [["clean.mjs", "--device-options", "{threads:2}"], "takes a JSON object"],
    [["clean.mjs", "--filter", "nothing like it"], "no case matches"],
    [["clean.mjs", "--device", "gpu"], "The platforms are clean"],
    [["missing"], "cannot import missing"],
    [["throws.mjs"], "cannot import throws.mjs: a broken module"],
    [["inert.mjs"], "registers no new platform"],
    [["two.mjs"], "adds one and other; choose one with --device"],
    [["absent.mjs", "--json"], "absent has no device: no driver"],
  ])("%j exits with 2 and one line", async ([args, message]) => {
    const { code, stdout, stderr } = await run(...args);
    expect([code, stdout, stderr.trimEnd().split("\n")]).toEqual([2, "", [expect.stringContaining(message)]]);
  });

  test("--help prints the usage", async () => {
    expect(await run("--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("--filter TEXT") });
  });
});

test("the library imports nothing but core, so it runs in a browser", () => {
  const importsOf = (file: URL) =>
    [...readFileSync(file, "utf8").matchAll(/(?:from|import) "([^"]+)";$/gm)].flatMap(([, name]) =>
      name.startsWith(".") ? importsOf(new URL(name, file)) : [name],
    );
  const imports = new Set(importsOf(new URL("../dist/index.js", import.meta.url)));
  expect(imports).toEqual(new Set(["@halyard/core", "@halyard/core/kernel", "@halyard/core/plugin"]));
});
