// Adopting the caller's native handles.

import { checkFunction, checkOptions, checkSize } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import type { Block } from "../contract/memory.ts";
import type { DeviceContext } from "../runtime/device/context.ts";

/**
 * A wrapped handle is borrowed: Halyard never frees it, and calls `release` once, after its last use.
 * Two wraps of one handle are not ordered against each other.
 */
export interface WrapOptions {
  release?: () => void;
}

/** The caller's `release`, in a form that never throws. */
export function releaseOf(context: DeviceContext, options: WrapOptions | undefined): () => void {
  const { release = () => {} } = checkOptions(options);
  checkFunction(release, "release");
  return () => context.guard("a release callback", release);
}

/** `adopt` calls the backend's method for such handles, and so gives undefined where there is none. */
export function adopted<T>(context: DeviceContext, what: string, adopt: () => T | undefined): T {
  context.checkOpen();
  const result = context.call("INVALID_ARGUMENT", `wrap that ${what}`, adopt);
  if (result !== undefined) return result;
  throw new HalyardError("UNSUPPORTED", `the platform ${context.info.platform} has no native ${what} to wrap`);
}

export function adoptedBlock(context: DeviceContext, native: unknown, byteLength: number | undefined): Block {
  if (byteLength !== undefined) checkSize(byteLength, "byteLength");
  return adopted(context, "buffer", () => context.impl.wrapBuffer?.(native, { byteLength }));
}
