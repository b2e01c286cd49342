export { breakIf, constant, loop, select, type Variable, variable, when } from "./kernel/builder/control.ts";
export type { InputArray, InputImage, OutputArray, OutputImage } from "./kernel/builder/memory.ts";
export { type Index, type Operand, Value } from "./kernel/builder/value.ts";
export type { ValueType } from "./kernel/ir/program.ts";
export type { Loaded } from "./kernel/ir/types.ts";
export {
  type Kernel,
  type KernelArguments,
  type KernelInputs,
  type KernelOptions,
  kernel,
  type NativeSources,
  nativeKernel,
} from "./kernel/kernel.ts";
export {
  type ArrayParameter,
  type ImageParameter,
  input,
  inputImage,
  type KernelParameters,
  output,
  outputImage,
} from "./kernel/parameters.ts";
