// Runs printed kernels with no device, each as a program of its own.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { finish } from "@halyard/vectoriser";
import { kernelFeatures, printKernel } from "../../src/compiler/compile.ts";
import { INSTRUCTION_SETS } from "../../src/compiler/instruction-sets.ts";
import { LANGUAGE_OPTIONS } from "../../src/toolchain/build.ts";

const DRIVER = fileURLToPath(new URL("driver.c", import.meta.url));
/** A random kernel may well compare a value with itself, or set a variable that it never reads. */
const WARNINGS = ["-Wall", "-Werror", "-Wno-unused", "-Wno-tautological-compare"];
export const SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all", "-O1"];

/** `compiler` and `runner` are commands, as lists. */
export function programRunner(setName, compiler, runner = []) {
  const set = INSTRUCTION_SETS[setName];
  return {
    features: kernelFeatures(set, 2 ** 20, 1),

    /** Changes the launch's arrays in place. Throws what the compiler or the program says if either fails. */
    run(program, launch) {
      const kernel = finish(printKernel(program, set));
      const values = new DataView(new ArrayBuffer(kernel.layout.valueBytes));
      const { units } = kernel.writeValues(values, launch);
      const counts = [units, launch.arrays.length, values.byteLength, ...launch.arrays.map(({ length }) => length)];
      const input = Buffer.concat(
        [BigUint64Array.from(counts, BigInt), values].map(({ buffer }) => new Uint8Array(buffer)).concat(launch.arrays),
      );

      const folder = mkdtempSync(join(tmpdir(), "halyard-program-"));
      try {
        const file = join(folder, "kernel");
        const [command, ...own] = compiler;
        const options = [...LANGUAGE_OPTIONS, ...set.options, ...kernel.options, ...own, ...WARNINGS];
        execFileSync(command, [...options, DRIVER, "-xc", "-", "-o", file], { input: kernel.source, stdio: "pipe" });
        const [start, ...words] = [...runner, file];
        let output: Buffer;
        for (const placement of [["start"], []]) {
          output = execFileSync(start, [...words, ...placement], { input, maxBuffer: Infinity, stdio: "pipe" });
        }
        for (const array of launch.arrays) {
          array.set(output.subarray(0, array.length));
          output = output.subarray(array.length);
        }
      } finally {
        rmSync(folder, { recursive: true });
      }
    },
  };
}

/** Why a test that needs these programs is skipped, or undefined. CI installs them all, so there it is a failure. */
export function lacking(...programs) {
  const missing = programs.filter((program) => spawnSync(program, ["--version"]).status !== 0);
  if (missing.length === 0) return undefined;
  if (process.env.CI) throw new Error(`CI has no ${missing.join(" or ")}`);
  return `this machine has no ${missing.join(" or ")}`;
}
