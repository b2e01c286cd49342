// The entry point for Node, where WebGPU comes from Dawn unless the runtime has its own.

import { isMainThread } from "node:worker_threads";
import { HalyardError } from "@halyard/core";
import { findAdapter, registerWebGpu } from "./platform.ts";
import { plainlyLacksVulkan } from "./vulkan.ts";

export * from "./sharing/index.ts";

/** Dawn crashes once an instance is collected, so each is kept for good. */
const instances: GPU[] = [];

/** Workers that start Dawn at the same moment can find no driver, and a fresh instance then does. */
const MAX_INSTANCES = isMainThread ? 1 : 4;

const REMEDY =
  process.platform === "linux"
    ? "Install the Vulkan loader (Debian: libvulkan1) and your GPU's Vulkan driver. Without a GPU, install Debian's " +
      "chromium and set VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json to use its software driver"
    : "Install or update your GPU's driver";

const loadDawn = () =>
  import("webgpu").catch((cause: Error) => {
    throw new HalyardError(
      "UNAVAILABLE",
      `the npm package "webgpu" (Dawn) did not load on ${process.platform}-${process.arch}: ${cause.message}`,
      { cause },
    );
  });

async function requestFromDawn(options: GPURequestAdapterOptions): Promise<GPUAdapter | null> {
  if (plainlyLacksVulkan()) return null;
  const { create } = await loadDawn();
  for (let attempt = 0; attempt < MAX_INSTANCES; attempt++) {
    // Coarse timestamps protect a browser's user from pages, and only blur a program's own measurements.
    const instance = instances[attempt] ?? create(["disable-dawn-features=timestamp_quantization"]);
    instances[attempt] = instance;
    const adapter = await findAdapter(instance, options);
    if (adapter !== null) return adapter;
  }
  return null;
}

async function requestAdapter(options: GPURequestAdapterOptions): Promise<GPUAdapter> {
  const gpu = globalThis.navigator?.gpu;
  const adapter = await (gpu === undefined ? requestFromDawn(options) : findAdapter(gpu, options));
  if (adapter === null) throw new HalyardError("UNAVAILABLE", `WebGPU found no adapter. ${REMEDY}`);
  return adapter;
}

registerWebGpu(requestAdapter, () => globalThis.navigator?.gpu ?? instances[0]);
