import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { afterAll } from "vitest";

/** A brief plan for the sample suite. Its entry is built into a folder of its own, which goes after the file's tests. */
export async function samplePlan() {
  const folder = await mkdtemp(join(tmpdir(), "halyard-bench-test-"));
  afterAll(() => rm(folder, { recursive: true }));
  const outfile = join(folder, "sample-suite.mjs");
  const entryPoints = [fileURLToPath(new URL("sample-suite.ts", import.meta.url))];
  await build({ entryPoints, outfile, bundle: true, format: "esm", platform: "node" });
  const admits = (peer) => peer !== "left out";
  return { entry: pathToFileURL(outfile), warmUpMs: 2, rounds: 2, turnMs: 2, stallRuns: 5, admits };
}
