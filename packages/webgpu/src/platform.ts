import { registerPlatform } from "@halyard/core/plugin";
import { describe } from "./description.ts";
import { WebGpuDevice } from "./device.ts";
import { checkHandle } from "./handles.ts";

/** Gives a fresh adapter, or throws UNAVAILABLE with the reason and the remedy. */
export type AdapterSource = (options: GPURequestAdapterOptions) => Promise<GPUAdapter>;

/** WebGPU cannot list adapters. These two requests reach both GPUs of a machine that has a second. */
const PREFERENCES: readonly GPUPowerPreference[] = ["high-performance", "low-power"];

/** Asks for all that the adapter has, which also serves the code that users run on `device.native`. */
function requestDevice(adapter: GPUAdapter): Promise<GPUDevice> {
  const requiredLimits: Record<string, number> = {};
  for (const name in adapter.limits) requiredLimits[name] = Reflect.get(adapter.limits, name);
  const requiredFeatures = [...adapter.features] as GPUFeatureName[];
  return adapter.requestDevice({ label: "halyard", requiredLimits, requiredFeatures });
}

/** Registers the platform "webgpu". */
export function registerWebGpu(requestAdapter: AdapterSource): void {
  registerPlatform({
    name: "webgpu",
    contractVersion: 1,
    packageName: "@halyard/webgpu",

    async listDevices() {
      const adapters = await Promise.all(PREFERENCES.map((powerPreference) => requestAdapter({ powerPreference })));
      const devices = adapters.map(({ info, limits }) => describe(info, limits));
      return [...new Map(devices.map((device) => [device.description, device])).values()];
    },

    async openDevice({ index, onLost }) {
      const adapter = await requestAdapter({ powerPreference: PREFERENCES[index] });
      return new WebGpuDevice(await requestDevice(adapter), { owned: true, onLost });
    },

    async adoptDevice(native, { onLost }) {
      return new WebGpuDevice(checkHandle(native, "GPUDevice", "options.native"), { owned: false, onLost });
    },
  });
}
