// The entry point for browsers. Node resolves the package to node.ts, which shares these types.

import { HalyardError } from "@halyard/core";
import "./options.ts";
import { findAdapter, registerWebGpu } from "./platform.ts";

export type { WgslSource } from "./kernel/native.ts";
export * from "./sharing/index.ts";

async function requestAdapter(options: GPURequestAdapterOptions): Promise<GPUAdapter> {
  const gpu = globalThis.navigator?.gpu;
  if (gpu === undefined) {
    throw new HalyardError(
      "UNAVAILABLE",
      "there is no navigator.gpu. Use a browser with WebGPU, and serve the page over HTTPS or from localhost",
    );
  }
  const adapter = await findAdapter(gpu, options);
  if (adapter !== null) return adapter;
  throw new HalyardError(
    "UNAVAILABLE",
    "the browser offers no WebGPU adapter. Turn on its hardware acceleration and update the GPU driver; " +
      "chrome://gpu or about:support gives the cause",
  );
}

registerWebGpu(requestAdapter, () => globalThis.navigator?.gpu);
