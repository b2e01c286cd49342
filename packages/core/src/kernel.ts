export {
  type Kernel,
  type KernelArguments,
  type KernelInputs,
  type KernelOptions,
  kernel,
  type NativeSources,
  nativeKernel,
} from "./api/kernel.ts";
export type { InputArray, OutputArray } from "./compiler/builder/arrays.ts";
export { breakIf, constant, loop, select, type Variable, variable, when } from "./compiler/builder/control.ts";
export type { InputImage, OutputImage } from "./compiler/builder/images.ts";
export { print } from "./compiler/builder/print.ts";
export { scratch, table } from "./compiler/builder/private-arrays.ts";
export {
  argMax,
  argMin,
  type Extreme,
  maximum,
  minimum,
  parallel,
  reduce,
  scan,
  sum,
} from "./compiler/builder/ranges.ts";
export { type Index, type Operand, Value } from "./compiler/builder/value.ts";
export {
  type ArrayParameter,
  type ImageParameter,
  input,
  inputImage,
  type KernelParameters,
  output,
  outputImage,
} from "./compiler/parameters.ts";
export type { ValueType } from "./ir/program.ts";
export type { Loaded } from "./ir/types.ts";
