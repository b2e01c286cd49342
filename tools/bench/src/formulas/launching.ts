import { type Device, Tensor } from "@halyard/core";
import type { Kernel, KernelArguments, KernelParameters } from "@halyard/core/kernel";
import type { Work } from "../harness/suite.ts";

/** Work that is one launch. */
export interface Launching extends Work {
  /** Compiles it, as its first run would. */
  compile(): Promise<unknown>;
}

export function launching<P extends KernelParameters>(
  kernel: Kernel<P>,
  grid: readonly number[],
  args: KernelArguments<P>,
  result: Tensor<"float32" | "int32">,
): Launching {
  const { device } = result;
  return {
    run() {
      device.stream.launch(kernel, grid, args);
      return device.stream.synchronize();
    },
    result: () => result.read(),
    compile: () => device.explain(kernel, grid, args),
  };
}

export function floatsOn(device: Device, values: Float32Array, shape: readonly number[]): Tensor<"float32"> {
  return Tensor.from(values, { device, dtype: "float32", shape });
}
