import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { buildDouble, doubleEnvironment, MISSING, run } from "../../../packages/cuda-native/test/double/build.ts";
import { stage } from "../src/pack/stage.ts";

const missing = process.arch === "x64" ? MISSING : "the bundle is for x86-64";
if (missing !== undefined && !process.env.CI) console.warn(`SKIPPED the bundle on the driver double: ${missing}`);

test("in an empty folder, the bundle runs the main job, the models and the benchmark on the driver double", async ({
  skip,
}) => {
  skip(missing !== undefined && !process.env.CI, missing);
  await buildDouble();
  const folder = mkdtempSync(join(tmpdir(), "halyard-gpu-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  stage(fileURLToPath(new URL("..", import.meta.url)), join(folder, "bundle"));

  const prove = async (only: string, more = {}, flags = ["--small"]) => {
    const env = { PATH: process.env.PATH, ...doubleEnvironment(), ...more };
    const args = [...flags, "--python", "/nonexistent/python", "--only", only];
    await run("bundle/run.sh", args, { cwd: folder, env }).catch(({ code }) => expect(code).toBe(1));
    return JSON.parse(readFileSync(join(folder, "report.json"), "utf8"));
  };
  expect((await prove("main job on cuda")).steps).toMatchObject([
    { status: "passed", log: expect.stringContaining("Running on cuda:0") },
  ]);
  expect((await prove("models on cuda")).steps).toMatchObject([{ status: "passed" }]);
  const { steps, targets } = await prove("benchmark of halyard on cuda");
  expect(steps).toMatchObject([{ status: "passed" }]);
  expect(new Set(Object.keys(steps[0].result.seconds))).toEqual(new Set(["copy", ...targets.map(({ row }) => row)]));
  expect((await prove("benchmark of pytorch")).steps).toMatchObject([{ status: "skipped" }]);

  const software = { VK_ICD_FILENAMES: process.env.HALYARD_LAVAPIPE_ICD ?? "/nonexistent.json" };
  expect(await prove("kit on webgpu", software, [])).toMatchObject({
    passed: false,
    steps: [{ name: "adapter of webgpu", status: "failed" }, { status: "skipped" }],
  });
}, 240_000);
