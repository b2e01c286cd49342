import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";

/** Defines `run(device)`, which needs the workers and gives 3, and `start(device)`, which only queues that work. */
export const PRELUDE = `
import { openDevice, Tensor } from "@halyard/core";
import { kernel, nativeKernel, output } from "@halyard/core/kernel";
import "@halyard/cpu";
const addOne = kernel({ y: output("int32") }, ({ y }, [i]) => y.set(i, y.at(i).add(1)));
const addTwo = nativeKernel({ y: output("int32") }, { cpu: "({ y }, r) => { for (let i = r.start; i < r.end; i++) y[i] += 2; }" });
function start(device) {
  const y = Tensor.zeros([2 ** 20], { device, dtype: "int32" });
  device.stream.launch(addOne, [y.size], { y });
  device.stream.launch(addTwo, [y.size], { y });
  return y;
}
const run = async (device) => (await start(device).read()).at(-1);
`;

/** A user's project in a temporary folder, with copies of the built packages installed. */
export function createProject() {
  const root = mkdtempSync(join(tmpdir(), "halyard-cpu-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const project = {
    root,
    install(name, folder = ".") {
      for (const part of ["package.json", "dist"]) {
        const source = fileURLToPath(new URL(`../../${name}/${part}`, import.meta.url));
        cpSync(source, join(root, folder, "node_modules/@halyard", name, part), { recursive: true });
      }
    },
    write(name, text) {
      writeFileSync(join(root, name), text);
      return join(root, name);
    },
    /** What Node prints. Rejects unless it ends by itself, with code 0 and nothing on stderr. */
    async node(args, env = {}) {
      const options = { cwd: root, env: { ...process.env, FORCE_COLOR: "0", ...env }, timeout: 50_000 };
      const { stdout, stderr } = await promisify(execFile)(process.execPath, args, options);
      if (stderr !== "") throw new Error(stderr);
      return stdout.trim();
    },
  };
  project.install("core");
  project.install("cpu");
  return project;
}
