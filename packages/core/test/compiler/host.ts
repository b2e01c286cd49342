// Lowers and runs kernels with no device.

import { definitionOf } from "../../src/api/kernel.ts";
import { lowerLaunch } from "../../src/api/lower-launch.ts";
import { interpret } from "../../src/ir/interpreter/interpreter.ts";
import type { KernelProgram } from "../../src/ir/program.ts";
import { verify } from "../../src/ir/verify.ts";

export { lowerLaunch };

export const launchableOf = (kernel) => definitionOf(kernel).launchable;

/** A target like a GPU's, one like the cpu's, and one that has everything. */
export const PLAIN = {
  platform: "test",
  nativeImages: false,
  float16: false,
  fastCompile: false,
  addressOf: () => 0,
  afterPass: verify,
};
export const FAST = { ...PLAIN, fastCompile: true };
export const RICH = { ...PLAIN, nativeImages: true, float16: true };

/** The program of a kernel's most likely launch. */
export function typicalProgram(kernel, target = PLAIN) {
  return launchableOf(kernel).typicalVariant(target).stages[0]?.program as KernelProgram;
}

/** Runs a launch through the interpreter, changing the arguments' data in place. */
export function runOnHost(kernel, grid, args, target = PLAIN) {
  const { program, launch } = lowerLaunch(kernel, grid, args, target);
  interpret(program, launch);
}
