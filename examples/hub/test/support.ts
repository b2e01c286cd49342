// What the tests of the model examples share.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

/** Runs a built command. `errors` are the lines of its stderr. */
export function run(main: URL, args: string[], env = {}) {
  return new Promise<{ code: unknown; stdout: string; errors: string[] }>((resolve) => {
    const options = { env: { ...process.env, INIT_CWD: process.cwd(), ...env } };
    execFile(process.execPath, [fileURLToPath(main), ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, errors: stderr.split("\n").filter(Boolean) }),
    );
  });
}

/** NaN if a value is, and infinite if the lengths differ. */
export function largestDifference(actual, expected): number {
  if (actual.length !== expected.length) return Infinity;
  return actual.reduce((most, value, at) => Math.max(most, Math.abs(value - expected[at])), 0);
}

/** Skips a test that needs what the variable names. In CI, that is a failure. */
export function need(variable: string, skip): string {
  if (!process.env[variable] && process.env.CI) throw new Error(`${variable} is not set`);
  skip(!process.env[variable], `${variable} is not set: see .ci/setup`);
  return process.env[variable];
}
