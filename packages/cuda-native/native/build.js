#!/usr/bin/env node
// Builds the addon for this platform. It needs a C++17 compiler ($CXX), and neither a CUDA toolkit nor a download.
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
const here = dirname(fileURLToPath(import.meta.url));
const { values, positionals: extraFlags } = parseArgs({
  options: { optional: { type: "boolean" }, out: { type: "string" } },
  allowPositionals: true,
});

const out = resolve(values.out ?? `${here}/../prebuilds/${process.platform}-${process.arch}/halyard-cuda.node`);
const source = resolve(here, "addon.cc");
const [nodeApi, wrappers] = ["node-api-headers", "node-addon-api"].map((name) => dirname(require.resolve(name)));
const includes = [`-I${nodeApi}/include`, `-I${wrappers}`];
const compiler = process.env.CXX || (process.platform === "win32" ? "cl" : "c++");

/** @type {(program: string, args: string[]) => unknown} */
const run = (program, args) => execFileSync(program, args, { cwd: dirname(out), stdio: "inherit" });

function build() {
  mkdirSync(dirname(out), { recursive: true });
  if (process.platform === "win32") {
    run("lib", [`/def:${nodeApi}/def/node_api.def`, "/out:node.lib", `/machine:${process.arch}`]);
    run(compiler, ["/std:c++17", "/O2", "/EHsc", "/LD", ...includes, ...extraFlags, source, "node.lib", `/Fe:${out}`]);
  } else {
    const flags = ["-std=c++17", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread"];
    run(compiler, [...flags, ...includes, ...extraFlags, source, "-o", out, "-ldl"]);
  }
}

if (process.platform === "darwin") {
  console.warn("The CUDA addon was left out: macOS has no CUDA driver.");
} else {
  try {
    build();
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ENOENT") throw error;
    console.warn(`The CUDA addon was left out: there is no C++ compiler (${compiler}). Install one, or set CXX.`);
    process.exitCode = values.optional ? 0 : 1;
  }
}
