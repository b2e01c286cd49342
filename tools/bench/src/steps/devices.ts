import { type Device, type DeviceOptions, openDevice } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/webgpu";
import type { Contender, Trial } from "../harness/suite.ts";

export type PlatformName = "cpu" | "cpu-native" | "webgpu";

export function on(platform: PlatformName, setUp: (device: Device) => Trial, options?: DeviceOptions): Contender {
  return async () => {
    const device = await openDevice(platform, options);
    const { kind, description } = device.info;
    return {
      note: kind === "software-gpu" ? `${description}: a software adapter, not a GPU` : description,
      ...setUp(device),
    };
  };
}
