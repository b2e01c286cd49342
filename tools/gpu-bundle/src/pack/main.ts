// pnpm gpu:bundle: writes out/halyard-gpu.tar.xz.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { stage } from "./stage.ts";

const NAME = "halyard-gpu";
const MAX_MEGABYTES = 55;

const archive = resolve("out", `${NAME}.tar.xz`);
const scratch = mkdtempSync(join(tmpdir(), `${NAME}-`));
try {
  stage(fileURLToPath(new URL("..", import.meta.url)), join(scratch, NAME));
  mkdirSync("out", { recursive: true });
  console.log("Compressing, which takes about a minute…");
  const compressor = "--use-compress-program=xz --threads=0 --x86 --lzma2=preset=6";
  execFileSync("tar", [compressor, "--owner=0", "--group=0", "-cf", archive, "-C", scratch, NAME], {
    stdio: "inherit",
  });
  const megabytes = statSync(archive).size / 1e6;
  if (megabytes >= MAX_MEGABYTES)
    throw new Error(`${archive} has ${megabytes.toFixed(1)} MB, but must stay under ${MAX_MEGABYTES}`);
  console.log(`${archive}: ${megabytes.toFixed(1)} MB\nOn the GPU host: tar -xf ${NAME}.tar.xz && ${NAME}/run.sh`);
} catch (error) {
  console.error(`gpu:bundle: ${(error as Error).message}`);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true });
}
