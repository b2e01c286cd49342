import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listDevices } from "@halyard/core";
import "@halyard/cpu-native";
import { onTestFinished } from "vitest";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

const { devices, unavailable } = await listDevices();
/** Why tests that need the device are skipped, or undefined. */
export const UNAVAILABLE = unavailable[0]?.reason;
if (UNAVAILABLE && process.env.CI) throw new Error(`CI cannot open cpu-native: ${UNAVAILABLE}`);
if (UNAVAILABLE) console.warn(`SKIPPED the tests on cpu-native: ${UNAVAILABLE}`);

/** Such as "AVX-512 by clang on 2 threads". */
export const DESCRIPTION = devices[0]?.description ?? "";

/** What every script starts with. */
export const PRELUDE = `
  import { listDevices, openDevice, Tensor } from "@halyard/core";
  import { input, kernel, loop, nativeKernel, output } from "@halyard/core/kernel";
  import "@halyard/cpu-native";
  const codeOf = (promise) => promise.then(() => "resolved", (error) => error.code);
  const increment = kernel({ y: output("int32") }, ({ y }, [i]) => y.set(i, y.at(i).add(1)));
  async function incremented(device, length = 3) {
    const y = Tensor.zeros([length], { device, dtype: "int32" });
    device.stream.launch(increment, [length], { y });
    return (await y.read()).at(-1);
  }`;

/** Runs Node with these arguments. It is killed if it does not end by itself. */
export function runNode(args, env = {}, timeout = 100_000) {
  const options = { cwd: PACKAGE, env: { ...process.env, ...env }, timeout, maxBuffer: 2 ** 26 };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, args, options, (_error, output, errors) => {
      resolve({ exit: child.signalCode ?? child.exitCode, output: output.trim(), errors });
    });
  });
}

/** Runs a script in a process of its own, and gives what it prints. Throws unless it ends cleanly, by itself. */
export async function outputOf(script, env = {}) {
  const { exit, output, errors } = await runNode(["--expose-gc", "--input-type=module", "-e", PRELUDE + script], env);
  if (exit !== 0 || errors) throw new Error(`the script ended with ${exit}: ${errors}`);
  return output;
}

/** A folder that goes when the test is over. */
export function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "halyard-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
