import { execFile } from "node:child_process";
import { listDevices } from "@halyard/core";
import { describe } from "vitest";
import "../src/index.ts";

/** Runs the tests where each platform has a device. Elsewhere it skips them and says why, which in CI is a failure. */
export async function describeOn(platforms, name, tests) {
  const reason = (await listDevices()).unavailable.find(({ platform }) => platforms.includes(platform))?.reason;
  if (reason !== undefined && process.env.CI) throw new Error(`${name} cannot run in CI: ${reason}`);
  if (reason !== undefined) console.warn(`SKIPPED ${name}: ${reason}`);
  describe.skipIf(reason)(name, { timeout: 900_000 }, tests);
}

/** Runs a program in this package's folder, to its own end. */
export function run(program, args, env = {}) {
  const options = { cwd: new URL("..", import.meta.url), env: { ...process.env, ...env }, timeout: 900_000 };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (_error, stdout, stderr) => {
      resolve({ exit: child.signalCode ?? child.exitCode, output: (stdout + stderr).trim() });
    });
  });
}
