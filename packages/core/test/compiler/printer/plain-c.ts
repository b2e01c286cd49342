// The least that a dialect can be, and a way to run what it prints.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { printKernel } from "../../../src/compiler/printer/index.ts";

const TYPES = {
  bool: "bool",
  int32: "int32_t",
  uint32: "uint32_t",
  int64: "int64_t",
  uint64: "uint64_t",
  float32: "float",
  float64: "double",
};

const elementOf = ({ dtype }) => TYPES[dtype] ?? `${dtype}_t`;

export const PLAIN_C = {
  types: TYPES,
  atomicAdd: (array, index, value, print) => `__sync_fetch_and_add(&${print.name(array)}[${index}], ${value})`,
  loadPixel: (image, x, y, print) => print.call("load_pixel", print.name(image), x, y),
  storePixel: (image, x, y, channels, print) => `${print.call("store_pixel", print.name(image), x, y, ...channels)};`,
  entryPoint({ program, name, indices, uniforms, body }, print) {
    const parameters = [
      ...program.arrays.map((slot) => `${elementOf(slot)} *${print.name(slot)}`),
      ...program.images.map((slot) => `image ${print.name(slot)}`),
      ...program.scalars.map((slot) => `${TYPES[slot.type]} ${print.name(slot)}`),
      ...indices.map((index) => `int32_t ${index}`),
    ];
    return `void ${name}(\n${parameters.join(",\n")}\n) {\n${uniforms}\n${body}\n}`;
  },
};

function scalarText(value) {
  if (typeof value === "bigint") return `${BigInt.asUintN(64, value)}ULL`;
  return Object.is(value, -0) ? "-0.0" : `strtod("${value}", 0)`;
}

/** Reads the arrays from standard input, runs every point, and writes the arrays to standard output. */
function mainOf(entryPoint, { grid, arrays, scalars }) {
  const each = (line) => arrays.map((bytes, index) => line(`p${index}`, bytes.length)).join("\n");
  const args = [...arrays.map((_, index) => `p${index}`), ...scalars.map(scalarText), ...grid.map((_, a) => `g${a}`)];
  return `int main(void) {
    ${each((name, length) => `void *${name} = malloc(${length}); fread(${name}, 1, ${length}, stdin);`)}
    ${grid.map((size, axis) => `for (int g${axis} = 0; g${axis} < ${size}; g${axis}++)`).join(" ")}
    ${entryPoint}(${args.join(", ")});
    ${each((name, length) => `fwrite(${name}, 1, ${length}, stdout); free(${name});`)}
  }`;
}

/** The bytes of the launch's arrays after it has run as C. Undefined behaviour makes it throw. */
export function runAsC(program, launch) {
  const { source, entryPoint } = printKernel(program, PLAIN_C);
  const headers = ["math", "stdbool", "stdint", "stdio", "stdlib"].map((name) => `#include <${name}.h>\n`).join("");
  const folder = mkdtempSync(join(tmpdir(), "halyard-printer-"));
  try {
    const executable = join(folder, "kernel");
    const checks = ["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all", "-Werror=overflow"];
    execFileSync("gcc", ["-xc", "-std=c11", "-ffp-contract=off", ...checks, "-", "-lm", "-o", executable], {
      input: headers + source + mainOf(entryPoint, launch),
    });
    const output = execFileSync(executable, { input: Buffer.concat(launch.arrays) });
    let end = 0;
    return launch.arrays.map(({ length }) => {
      end += length;
      return new Uint8Array(output.subarray(end - length, end));
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
