import * as language from "@halyard/core/kernel";
import { interpret, lowerLaunch } from "@halyard/core/plugin";
import { decodeHalf, type Element, isHalf } from "../elements.ts";
import type { RandomArray } from "./arrays.ts";
import type { RandomKernel } from "./generate.ts";

type AnyKernel = language.Kernel<language.KernelParameters>;

export function traceKernel(
  { parameters, body }: Pick<RandomKernel, "parameters" | "body">,
  name = "random",
): AnyKernel {
  return language.kernel(parameters, (inputs, index) => body(language, inputs, index), { name });
}

/** Runs the launch through the interpreter, changing its arrays in place. By default no schedule has a part in that. */
export function interpretKernel(
  random: Pick<RandomKernel, "grid" | "scalars" | "arrays">,
  kernel: AnyKernel,
  features: Parameters<typeof lowerLaunch>[3] = { forInterpreter: true },
): void {
  const { program, launch } = lowerLaunch(kernel, random.grid, { ...random.scalars, ...random.arrays }, features);
  interpret(program, launch);
}

/** An array's elements and gaps, with halves decoded and -0 as 0. */
export function comparable({ dtype, data }: Pick<RandomArray, "dtype" | "data">): Element[] {
  return [...data].map((element) => {
    if (typeof element === "bigint") return element;
    return (isHalf(dtype) ? decodeHalf(dtype, element) : element) + 0;
  });
}
