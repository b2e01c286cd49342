import { execFile } from "node:child_process";
import { PACKAGE } from "../double/build.ts";

/** The imports that every script starts with. */
export const PRELUDE = `
  import { listDevices, openDevice, Tensor } from "@halyard/core";
  import { input, kernel, nativeKernel, output } from "@halyard/core/kernel";
  import "@halyard/cuda-native";
  const codeOf = (promise) => promise.then(() => "resolved", (error) => error.code);`;

/** Runs Node with these arguments. It is killed if it does not end by itself. */
export function runNode(args: string[], env = {}, timeout = 100_000) {
  const options = { cwd: PACKAGE, env: { ...process.env, ...env }, timeout, maxBuffer: 2 ** 26 };
  return new Promise<{ exit: unknown; output: string; errors: string }>((resolve) => {
    const child = execFile(process.execPath, args, options, (_error, output, errors) => {
      resolve({ exit: child.signalCode ?? child.exitCode, output: output.trim(), errors });
    });
  });
}

/** Runs a script in a process of its own. */
export function runScript(script: string, env = {}) {
  return runNode(["--expose-gc", "--input-type=module", "-e", `${PRELUDE}\n${script}`], env);
}

/** What a script gives that ends by itself, having printed `output` and no error. */
export const cleanExit = (output: unknown) => ({ exit: 0, output, errors: "" });
