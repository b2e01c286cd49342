// Checks of what a plugin hands to core, so that its author hears of a gap at once and by name.

import { checkChoice, checkMethods, checkSize, invalid } from "../../base/checks.ts";
import { checkDType } from "../../base/dtype.ts";
import type { DeviceDescription, DeviceImpl } from "../../contract/platform.ts";
import type { StreamImpl } from "../../contract/stream.ts";

export function checkDescription(described: DeviceDescription): DeviceDescription {
  const { description, kind, memoryKinds, kernelDTypes, limits } = Object(described) as DeviceDescription;
  if (typeof description !== "string") throw invalid("a device's description", "a string", description);
  checkChoice(kind, ["cpu", "gpu", "software-gpu"], "a device's kind");
  if (!Array.isArray(memoryKinds) || !memoryKinds.includes("device")) {
    throw invalid("a device's memoryKinds", 'an array that holds "device"', memoryKinds);
  }
  if (!Array.isArray(kernelDTypes)) throw invalid("a device's kernelDTypes", "an array", kernelDTypes);
  for (const dtype of kernelDTypes) checkDType(dtype, "each of a device's kernelDTypes");
  for (const limit of ["maxBufferBytes", "maxKernelArgumentBytes", "maxKernelArrays", "maxImageSide"] as const) {
    checkSize(limits?.[limit], `a device's limits.${limit}`);
  }
  return described;
}

export function checkDevice(impl: DeviceImpl | undefined): asserts impl is DeviceImpl {
  if (impl === undefined) throw invalid("what openDevice gives", "a DeviceImpl", impl);
  checkMethods(impl, ["allocate", "createStream", "close"], "its DeviceImpl");
  if (checkDescription(impl.description).kernelDTypes.length > 0 && impl.compileNative === undefined) {
    checkMethods(impl, ["compile"], "its DeviceImpl, which lists kernelDTypes,");
  }
}

export function checkStream(stream: StreamImpl, impl: DeviceImpl): void {
  const methods: (keyof StreamImpl)[] = ["write", "read", "copy", "fill", "record", "dispose"];
  if (impl.compile !== undefined || impl.compileNative !== undefined) methods.push("launch");
  if (impl.createImage !== undefined) methods.push("copyImage");
  checkMethods(stream, methods, "its StreamImpl");
}
