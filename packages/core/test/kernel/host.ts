// Lowers and runs kernels with no device, for tests of the language and of compilers.

import { DTYPE_TRAITS } from "../../src/dtype/dtype.ts";
import { PIXEL_LAYOUTS } from "../../src/image/format.ts";
import { interpret } from "../../src/kernel/interpreter.ts";
import type { KernelProgram } from "../../src/kernel/ir/program.ts";
import { launchableOf } from "../../src/kernel/kernel.ts";
import { checkScalar } from "../../src/kernel/scalar.ts";

/** A target like a GPU's, one like the cpu's, and one that has everything. */
export const PLAIN = { platform: "test", nativeImages: false, float16: false, fastCompile: false };
export const FAST = { ...PLAIN, fastCompile: true };
export const RICH = { ...PLAIN, nativeImages: true, float16: true };

/** The program of a kernel's most likely launch. */
export function typicalProgram(kernel, target = PLAIN) {
  return launchableOf(kernel).typicalVariant(target).program as KernelProgram;
}

function bind(parameter, argument) {
  if (parameter.kind === "scalar") return checkScalar(parameter.type, argument, parameter.name);
  if (parameter.kind === "image") {
    return { rowPitch: argument.width * PIXEL_LAYOUTS[parameter.format].bytes, ...argument };
  }
  const { data = argument, shape = [data.byteLength / DTYPE_TRAITS[parameter.dtype].bytes] } = argument;
  const rowMajor = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  return { data, shape, strides: argument.strides ?? rowMajor };
}

/**
 * What a backend would get for a launch. An array argument is a typed array or `{ data, shape, strides? }`, and an
 * image is `{ data, width, height, rowPitch? }`. The launch's arrays are views of that data.
 */
export function lowerLaunch(kernel, grid, args, target = PLAIN) {
  const launchable = launchableOf(kernel);
  const given = launchable.parameters.map(({ name }) => args[name]);
  const aliases = given.map((argument, position) =>
    typeof argument === "object" ? given.indexOf(argument) : position,
  );
  const bound = { grid, args: launchable.parameters.map((parameter, at) => bind(parameter, given[at])), aliases };
  const variant = launchable.variantFor(target, bound);
  const bytesOf = (position) => {
    const { data } = bound.args[position];
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  };
  const launch = {
    grid,
    arrays: variant.arrayParameters.map(bytesOf),
    images: variant.imageParameters.map((position) => ({ ...bound.args[position], bytes: bytesOf(position) })),
    scalars: variant.scalars(bound),
  };
  return { program: variant.program as KernelProgram, launch, variant, bound };
}

/** Runs a launch through the interpreter, changing the arguments' data in place. */
export function runOnHost(kernel, grid, args, target = PLAIN) {
  const { program, launch } = lowerLaunch(kernel, grid, args, target);
  if (program) interpret(program, launch);
}
