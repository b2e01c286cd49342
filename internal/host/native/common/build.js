// The command that builds an addon for this system. It needs a C++17 compiler ($CXX), and downloads nothing.
//   --optional   where there is no compiler, say so and succeed
//   --out FILE   write it elsewhere than prebuilds/
//   -- FLAGS…    more flags for the compiler

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const require = createRequire(import.meta.url);
const native = fileURLToPath(new URL("..", import.meta.url));
const compiler = process.env.CXX || (process.platform === "win32" ? "cl" : "c++");

/** @type {(out: string, extraFlags: string[]) => void} */
function compile(out, extraFlags) {
  const source = resolve(native, "addon.cc");
  const [nodeApi, wrappers] = ["node-api-headers", "node-addon-api"].map((name) => dirname(require.resolve(name)));
  const includes = [`-I${nodeApi}/include`, `-I${wrappers}`];
  /** @type {(program: string, args: string[]) => unknown} */
  const run = (program, args) => execFileSync(program, args, { cwd: dirname(out), stdio: "inherit" });

  mkdirSync(dirname(out), { recursive: true });
  if (process.platform === "win32") {
    run("lib", [`/def:${nodeApi}/def/node_api.def`, "/out:node.lib", `/machine:${process.arch}`]);
    run(compiler, ["/std:c++17", "/O2", "/EHsc", "/LD", ...includes, ...extraFlags, source, "node.lib", `/Fe:${out}`]);
  } else {
    const flags = ["-std=c++17", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread"];
    const linking = process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : ["-ldl"];
    run(compiler, [...flags, ...includes, ...extraFlags, source, "-o", out, ...linking]);
  }
}

/**
 * Builds native/addon.cc as the command line says.
 * @param {{ name: string, title: string, obstacle?: string }} addon `obstacle` says why this system has no use for it.
 */
export function buildAddon({ name, title, obstacle }) {
  const { values, positionals } = parseArgs({
    options: { optional: { type: "boolean" }, out: { type: "string" } },
    allowPositionals: true,
  });
  if (obstacle) return console.warn(`${title} was left out: ${obstacle}.`);
  try {
    compile(
      resolve(values.out ?? `${native}/../prebuilds/${process.platform}-${process.arch}/${name}.node`),
      positionals,
    );
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ENOENT") throw error;
    console.warn(`${title} was left out: there is no C++ compiler (${compiler}). Install one, or set CXX.`);
    process.exitCode = values.optional ? 0 : 1;
  }
}
