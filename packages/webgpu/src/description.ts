import { roundDown } from "@halyard/bytes";
import { dtypeInfo } from "@halyard/core";
import { type DeviceDescription, DTYPES } from "@halyard/core/plugin";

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
  // Kernels index a binding with an int32. It starts on the alignment below its array, which leaves the array less.
  const maxBindingBytes = roundDown(Math.min(limits.maxStorageBufferBindingSize, 2 ** 31), 8);
  return {
    description,
    kind: isSoftware(info) ? "software-gpu" : "gpu",
    memoryKinds: ["device"],
    kernelDTypes: KERNEL_DTYPES,
    limits: {
      maxBufferBytes,
      maxKernelArgumentBytes: Math.min(maxBufferBytes, maxBindingBytes - limits.minStorageBufferOffsetAlignment),
      // wgpu passes on a driver's million buffers, but a kernel's arrays must also fit in one bind group.
      maxKernelArrays: Math.min(limits.maxStorageBuffersPerShaderStage, limits.maxBindingsPerBindGroup),
      maxImageSide: limits.maxTextureDimension2D,
    },
  };
}
