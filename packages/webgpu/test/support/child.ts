import { execFile } from "node:child_process";

const PRELUDE = `import { listDevices, openDevice, Tensor } from "@halyard/core"; import "@halyard/webgpu";`;

/** Runs a script in a process of its own, after the usual imports. It is killed if it does not end by itself. */
export function runScript(script: string, env = {}, { addressSpaceKiB = 0 } = {}) {
  const options = { cwd: new URL("../..", import.meta.url), env: { ...process.env, ...env }, timeout: 60_000 };
  return new Promise((resolve) => {
    const node = [process.execPath, "--expose-gc", "--input-type=module", "-e", `${PRELUDE}\n${script}`];
    const [file, ...args] = addressSpaceKiB
      ? ["sh", "-c", `ulimit -v ${addressSpaceKiB}; exec "$@"`, "sh", ...node]
      : node;
    const child = execFile(file, args, options, (_error, stdout) => {
      resolve({ exit: child.signalCode ?? child.exitCode, output: stdout.trim() });
    });
  });
}
