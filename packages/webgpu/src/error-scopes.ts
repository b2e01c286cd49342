import { HalyardError } from "@halyard/core";

/** Running out of memory comes first, as it causes validation errors further on. */
const FILTERS: readonly GPUErrorFilter[] = ["out-of-memory", "internal", "validation"];

/** The error that WebGPU reports later for some calls, if any. It never rejects. */
export type PendingError = Promise<HalyardError | undefined>;

/**
 * Makes WebGPU calls, and collects the error that they report instead of throwing. The scopes are closed on return:
 * a device has one stack of them, which the caller's own code shares.
 */
export function inErrorScopes<T>(device: GPUDevice, calls: () => T): { result: T; error: PendingError } {
  for (const filter of FILTERS.toReversed()) device.pushErrorScope(filter);
  let result: T;
  let errors: Promise<GPUError | null>[];
  try {
    result = calls();
  } finally {
    // Popping rejects only where the device is gone, which `device.lost` reports.
    errors = FILTERS.map(() => device.popErrorScope().catch(() => null));
  }
  const error = Promise.all(errors).then(([outOfMemory, internal, invalid]) => {
    const cause = outOfMemory ?? internal ?? invalid;
    if (!cause) return undefined;
    const code = outOfMemory ? "OUT_OF_MEMORY" : "EXECUTION_FAILED";
    return new HalyardError(code, `WebGPU reported: ${cause.message.trim()}`, { cause });
  });
  return { result, error };
}
