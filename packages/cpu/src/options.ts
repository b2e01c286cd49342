// What this package adds to core's types.

import type {} from "@halyard/core";
import type {} from "@halyard/core/kernel";

/**
 * The text of one JavaScript function expression, `(args, { start, end, grid }) => { … }`. It is called, on any threads
 * and in any order, with ranges of the grid's points, numbered in row-major order. `args` has a typed array for each
 * array parameter, and a number or bigint for each scalar. Being text, it can use nothing of the code around it.
 */
export type CpuSource = string;

declare module "@halyard/core" {
  interface DeviceOptions {
    /** cpu: how many threads share its work, from 1 to 1024. The default is one for each core. */
    threads?: number;
  }
}

declare module "@halyard/core/kernel" {
  interface NativeSources {
    /** JavaScript text, such as `"({ y }, { start, end }) => { y.fill(1, start, end); }"`. */
    cpu?: CpuSource;
  }
}
