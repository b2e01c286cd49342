// The option that this package adds to openDevice.

import { type DeviceOptions, HalyardError } from "@halyard/core";
import { BufferUsage, MEMORY_USAGE } from "./flags.ts";

declare module "@halyard/core" {
  interface DeviceOptions {
    /** webgpu: what your own passes may also use the device's buffers and tensors as, such as `["vertex"]`. */
    bufferUsage?: readonly ("vertex" | "index" | "indirect")[];
  }
}

const EXTRA_USAGES = new Map<unknown, number>([
  ["vertex", BufferUsage.VERTEX],
  ["index", BufferUsage.INDEX],
  ["indirect", BufferUsage.INDIRECT],
]);

/** The usage flags of the buffers that a device allocates. */
export function bufferUsageOf({ bufferUsage = [] }: DeviceOptions): number {
  if (Array.isArray(bufferUsage) && bufferUsage.every((name) => EXTRA_USAGES.has(name))) {
    return bufferUsage.reduce((flags, name) => flags | (EXTRA_USAGES.get(name) as number), MEMORY_USAGE);
  }
  const given = Array.isArray(bufferUsage)
    ? `holds ${bufferUsage.map(String).join(", ")}`
    : 'is no array, such as ["vertex"]';
  throw new HalyardError(
    "INVALID_ARGUMENT",
    `bufferUsage must be an array of "vertex", "index" and "indirect", but ${given}`,
  );
}
