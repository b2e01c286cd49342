import type { DeviceDescription } from "../../contract/platform.ts";

/** What a device is and what it can do. */
export interface DeviceInfo extends DeviceDescription {
  /** Such as "cpu:0". */
  readonly name: string;
  /** Such as "cpu". */
  readonly platform: string;
}

/** A frozen copy, so that neither a backend nor a user can change what core relies on. */
export function deviceInfo(platform: string, index: number, described: DeviceDescription): DeviceInfo {
  return Object.freeze({
    name: `${platform}:${index}`,
    platform,
    description: described.description,
    kind: described.kind,
    memoryKinds: Object.freeze([...described.memoryKinds]),
    kernelDTypes: Object.freeze([...described.kernelDTypes]),
    limits: Object.freeze({ ...described.limits }),
  });
}
