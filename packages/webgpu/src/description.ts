import { dtypeInfo } from "@halyard/core";
import { type DeviceDescription, DTYPES } from "@halyard/core/plugin";
import { roundDown } from "./memory/range.ts";

const KERNEL_DTYPES = DTYPES.filter((dtype) => dtypeInfo(dtype).bits < 64);
const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|lavapipe|\bwarp\b|basic render/i;

/** Whether the adapter runs on the processor. */
export function isSoftware({ isFallbackAdapter, architecture, description }: GPUAdapterInfo): boolean {
  return isFallbackAdapter || SOFTWARE_RENDERERS.test(`${architecture} ${description}`);
}

/** What an adapter or a device with these limits can do. */
export function describe(info: GPUAdapterInfo, limits: GPUSupportedLimits): DeviceDescription {
  const description = info.description || `${info.vendor} ${info.architecture}`.trim() || "WebGPU adapter";
  const maxBufferBytes = roundDown(limits.maxBufferSize, 4);
  // A binding starts on the alignment below its array, and kernels index it with an int32.
  const maxBindingBytes = roundDown(Math.min(limits.maxStorageBufferBindingSize, 2 ** 31), 8);
  return {
    description,
    kind: isSoftware(info) ? "software-gpu" : "gpu",
    memoryKinds: ["device"],
    kernelDTypes: KERNEL_DTYPES,
    limits: {
      maxBufferBytes,
      maxKernelArgumentBytes: Math.min(maxBufferBytes, maxBindingBytes - limits.minStorageBufferOffsetAlignment),
      maxKernelArrays: limits.maxStorageBuffersPerShaderStage,
      maxImageSide: limits.maxTextureDimension2D,
    },
  };
}
