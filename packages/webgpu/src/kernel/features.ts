import type { KernelFeatures } from "@halyard/core/plugin";

/** Whether the WebGPU implementation has a feature of WGSL. Those belong to the `GPU` object, not to a device. */
export type HasLanguageFeature = (name: string) => boolean;

/** What WGSL takes on this device. */
export function kernelFeaturesOf(device: GPUDevice, hasLanguageFeature: HasLanguageFeature): KernelFeatures {
  const { limits, features } = device;
  return {
    looseFloats: true,
    byteWindows: true,
    // WGSL's own float16 conversions are not here, as they may flush subnormals, round either way and lose infinities.
    operations: ["countOneBits", "countLeadingZeros", "multiplyAdd", "atomicMin", "atomicMax", "compareExchange"],
    ...(hasLanguageFeature("packed_4x8_integer_dot_product") && { dotLength: 4 }),
    workgroups: {
      maxSize: Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
      sharedBytes: limits.maxComputeWorkgroupStorageSize,
      // Only `subgroup_id` says which subgroup an invocation is in, from which its place in a scan follows.
      subgroups: features.has("subgroups") && hasLanguageFeature("subgroup_id"),
      // A binding has one element type, and a store to a part of a vec4 may write all of it.
      accessWords: 1,
    },
  };
}
