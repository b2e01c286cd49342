import { type DeviceDescription, DTYPES, type Platform } from "@halyard/core/plugin";
import { checkThreads, MAX_THREADS } from "@halyard/host/threads";
import { CpuDevice } from "./device.ts";
import type { Host } from "./host/host.ts";
import { HEAP_BYTES } from "./memory/layout.ts";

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
      checkThreads(threads);
      return new CpuDevice(host, (heapBytes) => describe(host, threads, heapBytes), threads, onLost);
    },
  };
}
