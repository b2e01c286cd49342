// Hand-written CUDA C++.

import { HalyardError } from "@halyard/core";
import type { NativeProgram } from "@halyard/core/plugin";
import type { Dimensions } from "../driver/addon.ts";
import { invalid } from "../driver/checks.ts";
import type { KernelPlan } from "./kernel.ts";
import { type Parameter, ParameterPacker } from "./parameters.ts";

/** The `cuda` source of a `nativeKernel`. The function takes the kernel's parameters in order, arrays as pointers. */
export interface CudaSource {
  /** CUDA C++, for NVRTC. */
  readonly source: string;
  /** The name of its `extern "C" __global__` function. */
  readonly entryPoint: string;
  /**
   * The threads of a block, in the order of the grid's sizes: the last is x. The default is 256. The grid is rounded
   * up to whole blocks, so the kernel must check its own bounds.
   */
  readonly blockSize?: number | readonly number[];
  /** The length of its `extern __shared__` array, in bytes. */
  readonly sharedMemoryBytes?: number;
  /** For NVRTC, such as "--use_fast_math" or "-I/usr/local/cuda/include". */
  readonly compilerOptions?: readonly string[];
}

// These are the same on every GPU that CUDA 12 runs on.
const MAX_THREADS: Dimensions = [1024, 1024, 64];
const MAX_BLOCKS: Dimensions = [2 ** 31 - 1, 65535, 65535];

const isCount = (value: unknown, least: number) => Number.isSafeInteger(value) && (value as number) >= least;
const isText = (value: unknown) => typeof value === "string" && !value.includes("\0");

function checkSource(given: unknown): Required<CudaSource> & { blockSize: readonly number[] } {
  if (typeof given !== "object" || given === null) throw invalid("sources.cuda", "{ source, entryPoint }", given);
  const { source, entryPoint, blockSize = 256, sharedMemoryBytes = 0, compilerOptions = [] } = given as CudaSource;
  const sizes = [blockSize].flat();
  if (!isText(source)) throw invalid("cuda.source", "CUDA C++ as a string", source);
  if (!isText(entryPoint)) throw invalid("cuda.entryPoint", "the name of a __global__ function", entryPoint);
  if (sizes.length < 1 || sizes.length > 3 || !sizes.every((size) => isCount(size, 1))) {
    throw invalid("cuda.blockSize", "1 to 3 whole numbers >= 1", blockSize);
  }
  if (!isCount(sharedMemoryBytes, 0)) throw invalid("cuda.sharedMemoryBytes", "a whole number >= 0", sharedMemoryBytes);
  if (!Array.isArray(compilerOptions) || !compilerOptions.every(isText)) {
    throw invalid("cuda.compilerOptions", "an array of strings", compilerOptions);
  }
  return { source, entryPoint, blockSize: sizes, sharedMemoryBytes, compilerOptions };
}

function toDimensions(sizes: readonly number[]): Dimensions {
  return [sizes.at(-1) ?? 1, sizes.at(-2) ?? 1, sizes.at(-3) ?? 1];
}

function within(counts: Dimensions, limits: Dimensions, what: string): Dimensions {
  const axis = counts.findIndex((count, axis) => count > (limits[axis] as number));
  if (axis < 0) return counts;
  throw new HalyardError(
    "LIMIT_EXCEEDED",
    `${counts[axis]} ${what} along ${"xyz"[axis]} are past CUDA's ${limits[axis]}`,
  );
}

/** The plan of a hand-written kernel. Throws INVALID_ARGUMENT for a source that is no `CudaSource`. */
export function planNative(program: NativeProgram): KernelPlan {
  const { source, entryPoint, blockSize, sharedMemoryBytes, compilerOptions } = checkSource(program.source);
  const threads = within(toDimensions(blockSize), MAX_THREADS, "threads of a block");
  return {
    name: entryPoint,
    source,
    entryPoint,
    compilerOptions,
    // Without native images, core gives only arrays and scalars.
    parameters: new ParameterPacker(program.parameters as readonly Parameter[]),
    threads,
    sharedBytes: sharedMemoryBytes,
    blocks(grid) {
      const [x, y, z] = toDimensions(grid);
      return within(
        [Math.ceil(x / threads[0]), Math.ceil(y / threads[1]), Math.ceil(z / threads[2])],
        MAX_BLOCKS,
        "blocks",
      );
    },
  };
}
