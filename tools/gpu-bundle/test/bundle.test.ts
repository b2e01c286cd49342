import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { buildDouble, doubleEnvironment, MISSING, run } from "../../../packages/cuda-native/test/double/build.ts";
import { stage } from "../src/pack/stage.ts";

const missing = process.arch === "x64" ? MISSING : "the bundle is for x86-64";
if (missing !== undefined && !process.env.CI) console.warn(`SKIPPED the bundle on the driver double: ${missing}`);

test("in an empty folder, the bundle runs the main job and the benchmark on the driver double", async ({ skip }) => {
  skip(missing !== undefined && !process.env.CI, missing);
  await buildDouble();
  const folder = mkdtempSync(join(tmpdir(), "halyard-gpu-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  stage(fileURLToPath(new URL("..", import.meta.url)), join(folder, "bundle"));

  const prove = async (only: string) => {
    const env = { PATH: process.env.PATH, ...doubleEnvironment() };
    await run("bundle/run.sh", ["--small", "--python", "/nonexistent/python", "--only", only], { cwd: folder, env });
    return JSON.parse(readFileSync(join(folder, "report.json"), "utf8"));
  };
  expect((await prove("main job on cuda")).steps).toMatchObject([
    { log: expect.stringContaining("Running on cuda:0") },
  ]);
  const { steps, targets } = await prove("benchmark");
  expect(steps.map(({ status }) => status)).toEqual(["passed", "skipped", "skipped"]);
  expect(Object.keys(steps[0].result.seconds)).toEqual(["copy", ...targets.map(({ row }) => row)]);
}, 240_000);
