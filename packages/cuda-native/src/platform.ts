import { HalyardError } from "@halyard/core";
import type { Platform } from "@halyard/core/plugin";
import { CudaDevice, describe } from "./device.ts";
import { type Gpu, type Id, messageOf } from "./driver/addon.ts";
import { checkHandle } from "./driver/checks.ts";
import { Context } from "./driver/context.ts";
import { type Driver, startDriver } from "./driver/driver.ts";

function retainPrimaryContext({ addon, gpus }: Driver, index: number): Promise<Id> {
  const gpu = gpus[index] as Gpu;
  return addon.retainPrimaryContext(gpu.device).catch((cause) => {
    const message = `${gpu.name} did not open: ${messageOf(cause)}. nvidia-smi shows what else is using it`;
    throw new HalyardError("UNAVAILABLE", message, { cause });
  });
}

function adoptContext({ addon }: Driver, native: unknown): Id {
  const handle = checkHandle(native, "CUcontext");
  try {
    return addon.adoptContext(handle);
  } catch (cause) {
    const message = `adopting the CUcontext 0x${handle.toString(16)} failed: ${messageOf(cause)}`;
    throw new HalyardError("INVALID_ARGUMENT", message, { cause });
  }
}

/** The platform "cuda". Where webgpu offers the same GPU, `openDevice()` prefers this one. */
export const cudaPlatform: Platform = {
  name: "cuda",
  priority: 100,
  contractVersion: 1,
  packageName: "@halyard/cuda-native",
  optionNames: [],

  async listDevices() {
    return (await startDriver()).gpus.map(describe);
  },

  async openDevice({ index, onLost }) {
    const driver = await startDriver();
    return new CudaDevice(new Context(driver, await retainPrimaryContext(driver, index), onLost));
  },

  async adoptDevice(native, { onLost }) {
    const driver = await startDriver();
    return new CudaDevice(new Context(driver, adoptContext(driver, native), onLost));
  },
};
