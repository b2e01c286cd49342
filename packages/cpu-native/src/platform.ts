import { totalmem } from "node:os";
import { type DeviceDescription, DTYPES, type Platform } from "@halyard/core/plugin";
import { countCores } from "@halyard/host/cores";
import { checkThreads, MAX_THREADS } from "@halyard/host/threads";
import { NativeDevice } from "./device.ts";
import { findToolchain, type Toolchain } from "./toolchain/toolchain.ts";

const defaultThreads = (): number => Math.min(countCores(), MAX_THREADS);

function describe({ instructionSet, compiler }: Toolchain, threads: number): DeviceDescription {
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    description: `${instructionSet.title} by ${compiler.name} on ${threads} thread${threads === 1 ? "" : "s"}`,
    kind: "cpu",
    memoryKinds: ["device"],
    kernelDTypes: DTYPES,
    limits: {
      maxBufferBytes: memoryBytes,
      maxKernelArgumentBytes: memoryBytes,
      maxKernelArrays: 64,
      maxImageSide: 16384,
    },
  };
}

let found: Promise<Toolchain> | undefined;

/** A failure is not kept, so that a program can try again once the user has mended it. */
function toolchain(): Promise<Toolchain> {
  found ??= findToolchain().catch((error) => {
    found = undefined;
    throw error;
  });
  return found;
}

/** The platform "cpu-native", which has one device. */
export const nativePlatform: Platform = {
  name: "cpu-native",
  priority: 1,
  contractVersion: 1,
  packageName: "@halyard/cpu-native",
  optionNames: ["threads"],

  async listDevices() {
    return [describe(await toolchain(), defaultThreads())];
  },

  async openDevice({ options: { threads = defaultThreads() } }) {
    checkThreads(threads);
    const tools = await toolchain();
    return new NativeDevice(tools, describe(tools, threads), threads);
  },
};
