import { registerPlatform } from "@halyard/core/plugin";
import { describe } from "./description.ts";
import { WebGpuDevice } from "./device.ts";
import { checkHandle } from "./handles.ts";
import { bufferUsageOf } from "./options.ts";

/** Gives a fresh adapter, or throws UNAVAILABLE with the reason and the remedy. */
export type AdapterSource = (options: GPURequestAdapterOptions) => Promise<GPUAdapter>;

/** WebGPU cannot list adapters. These two requests reach both GPUs of a machine that has a second. */
const PREFERENCES: readonly GPUPowerPreference[] = ["high-performance", "low-power"];

/**
 * An adapter with WebGPU's core features, or else one in compatibility mode, which has all that this backend uses.
 * Core comes first, since a host may answer a request for compatibility mode with an older graphics API.
 */
export async function findAdapter(gpu: GPU, options: GPURequestAdapterOptions): Promise<GPUAdapter | null> {
  return (await gpu.requestAdapter(options)) ?? gpu.requestAdapter({ ...options, featureLevel: "compatibility" });
}

/** Asks for all that the adapter has, which also serves the code that users run on `device.native`. */
function requestDevice(adapter: GPUAdapter): Promise<GPUDevice> {
  const requiredLimits: Record<string, number> = {};
  for (const name in adapter.limits) requiredLimits[name] = Reflect.get(adapter.limits, name);
  const requiredFeatures = [...adapter.features] as GPUFeatureName[];
  return adapter.requestDevice({ label: "halyard", requiredLimits, requiredFeatures });
}

/** Registers the platform "webgpu". `currentGpu` gives the implementation, where that has been loaded. */
export function registerWebGpu(requestAdapter: AdapterSource, currentGpu: () => GPU | undefined): void {
  const hasLanguageFeature = (name: string) => currentGpu()?.wgslLanguageFeatures?.has(name) === true;
  registerPlatform({
    name: "webgpu",
    contractVersion: 1,
    packageName: "@halyard/webgpu",
    optionNames: ["bufferUsage"],

    async listDevices() {
      const adapters = await Promise.all(PREFERENCES.map((powerPreference) => requestAdapter({ powerPreference })));
      const devices = adapters.map(({ info, limits }) => describe(info, limits));
      return [...new Map(devices.map((device) => [device.description, device])).values()];
    },

    async openDevice({ index, options, onLost }) {
      const bufferUsage = bufferUsageOf(options);
      const adapter = await requestAdapter({ powerPreference: PREFERENCES[index] });
      return new WebGpuDevice(await requestDevice(adapter), { owned: true, bufferUsage, onLost, hasLanguageFeature });
    },

    async adoptDevice(native, { options, onLost }) {
      return new WebGpuDevice(checkHandle(native, "GPUDevice", "options.native"), {
        owned: false,
        bufferUsage: bufferUsageOf(options),
        onLost,
        hasLanguageFeature,
      });
    },
  });
}
