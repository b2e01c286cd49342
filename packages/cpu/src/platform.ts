import { HalyardError } from "@halyard/core";
import { type DeviceDescription, DTYPES, type Platform } from "@halyard/core/plugin";
import { CpuDevice } from "./device.ts";
import type { Host } from "./host/host.ts";
import { HEAP_BYTES } from "./memory/layout.ts";

const MAX_THREADS = 1024;

function defaultThreads(host: Host): number {
  return host.canShareMemory() ? Math.min(host.cores(), MAX_THREADS) : 1;
}

function describe(host: Host, threads: number, heapBytes = HEAP_BYTES): DeviceDescription {
  const where = host.canShareMemory()
    ? `${threads} thread${threads === 1 ? "" : "s"}`
    : "the calling thread, as the page is not cross-origin isolated";
  return {
    description: `WebAssembly SIMD on ${where}`,
    kind: "cpu",
    memoryKinds: ["device"],
    kernelDTypes: DTYPES,
    limits: {
      maxBufferBytes: heapBytes,
      maxKernelArgumentBytes: heapBytes,
      maxKernelArrays: 64,
      maxImageSide: 16384,
    },
  };
}

/** The platform "cpu", which has one device. */
export function cpuPlatform(host: Host): Platform {
  return {
    name: "cpu",
    aliases: ["host", "wasm"],
    contractVersion: 1,
    packageName: "@halyard/cpu",
    optionNames: ["threads"],

    async listDevices() {
      if (typeof WebAssembly === "undefined") throw new Error("WebAssembly is switched off, as by --jitless");
      return [describe(host, defaultThreads(host))];
    },

    async openDevice({ options: { threads = defaultThreads(host) }, onLost }) {
      if (!Number.isInteger(threads) || threads < 1 || threads > MAX_THREADS) {
        const given = typeof threads === "number" ? threads : `of type ${typeof threads}`;
        throw new HalyardError(
          "INVALID_ARGUMENT",
          `threads must be a whole number from 1 to ${MAX_THREADS}, but is ${given}`,
        );
      }
      return new CpuDevice(host, (heapBytes) => describe(host, threads, heapBytes), threads, onLost);
    },
  };
}
