// Adopting the caller's native handles.

import { checkSize } from "../../base/checks.ts";
import { HalyardError } from "../../base/error.ts";
import type { Block } from "../../contract/memory.ts";
import type { DeviceContext } from "./context.ts";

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
