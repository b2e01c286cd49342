import { type Device, type DType, HalyardError, type MemoryKind } from "@halyard/core";

/** An optional part of a device. A case that needs one is skipped where it is missing. */
export type Capability =
  "kernels" | `kernels:${DType}` | `memory:${MemoryKind}` | "wrapBuffer" | "wrapImage" | "wrapStream" | "wrapEvent";

/** A platform that adopts handles of some kind calls a bad one invalid; one that adopts none calls it unsupported. */
function adopts(wrap: (native: unknown) => Disposable): boolean {
  try {
    wrap("not a handle")[Symbol.dispose]();
    return true;
  } catch (error) {
    return !(error instanceof HalyardError && error.code === "UNSUPPORTED");
  }
}

export function has(device: Device, capability: Capability): boolean {
  const { kernelDTypes, memoryKinds } = device.info;
  switch (capability) {
    case "kernels":
      return kernelDTypes.length > 0;
    case "wrapBuffer":
    case "wrapImage":
    case "wrapStream":
    case "wrapEvent":
      return adopts((native) => device[capability](native));
    default:
      return (
        kernelDTypes.some((dtype) => capability === `kernels:${dtype}`) ||
        memoryKinds.some((kind) => capability === `memory:${kind}`)
      );
  }
}

/** Why a case that needs `capability` cannot run on a device that lacks it. */
export function skipReason(device: Device, capability: Capability): string {
  const [group, member] = capability.split(":");
  if (group === "memory") return `${device.name} has no ${member} memory`;
  if (group === "kernels") return `${device.name} runs no kernels${member === undefined ? "" : ` on ${member}`}`;
  return `${device.name} has no native handles for ${capability}`;
}
