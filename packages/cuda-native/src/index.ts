// Importing this registers the platform "cuda". Nothing is loaded until devices are listed or opened.

import type {} from "@halyard/core/kernel";
import { registerPlatform } from "@halyard/core/plugin";
import type { CudaSource } from "./kernels/native.ts";
import { cudaPlatform } from "./platform.ts";

export type { CudaKernelHandle } from "./kernels/kernel.ts";
export type { CudaSource };

declare module "@halyard/core/kernel" {
  interface NativeSources {
    /** CUDA C++, with its block size and shared memory. */
    cuda?: CudaSource;
  }
}

registerPlatform(cudaPlatform);
