// Importing this registers the platform "cpu-native". Nothing is loaded until devices are listed or opened.

import type {} from "@halyard/core";
import type {} from "@halyard/core/kernel";
import { registerPlatform } from "@halyard/core/plugin";
import { nativePlatform } from "./platform.ts";

declare module "@halyard/core" {
  interface DeviceOptions {
    /** cpu-native: how many threads share its work, from 1 to 1024. The default is one for each core. */
    threads?: number;
  }
}

declare module "@halyard/core/kernel" {
  interface NativeSources {
    /**
     * C that defines `void run(…, int32_t start, int32_t end, const int32_t *grid)`. Before those three come the
     * kernel's parameters in order, arrays as pointers. It is called, on any threads and in any order, with ranges of
     * the grid's points, numbered in row-major order.
     */
    "cpu-native"?: string;
  }
}

registerPlatform(nativePlatform);
