// The allocations that users own.

import { HalyardError, hasCode } from "../../base/error.ts";
import type { DeviceContext } from "../device/context.ts";
import type { Allocation } from "./allocation.ts";
import { Ownership } from "./lease.ts";
import { type View, wholeView } from "./view.ts";

/**
 * The public function that the user called. The stack that `trackLeaks` records starts at its caller. It must not
 * allocate in a tail call, as WebKit and Bun then drop it from the stack.
 */
export type Entry = object;

export interface OwnedView extends View {
  readonly lease: Ownership;
}

export function checkBufferLimit(context: DeviceContext, byteLength: number): void {
  const { maxBufferBytes } = context.info.limits;
  if (byteLength <= maxBufferBytes) return;
  throw new HalyardError(
    "LIMIT_EXCEEDED",
    `cannot allocate ${byteLength} bytes on ${context.name}, whose maxBufferBytes is ${maxBufferBytes}`,
  );
}

/** Hands an allocation to a user. Without `entry` it is a wrapped handle, which is neither counted nor tracked. */
export function own(allocation: Allocation, entry?: Entry): OwnedView {
  const { context } = allocation;
  if (entry !== undefined) {
    context.memory.count(allocation);
    if (context.trackLeaks) allocation.stack = stackAbove(entry);
  }
  return wholeView(allocation, new Ownership(allocation)) as OwnedView;
}

function stackAbove(entry: Entry): string {
  // WebKit would keep the whole stack of an Error.
  const trace: { stack?: string } = {};
  (Error as { captureStackTrace?(target: object, above: Entry): void }).captureStackTrace?.(trace, entry);
  return (trace.stack ?? new Error().stack ?? "").replace(/^Error.*\n/, "");
}

/**
 * Allocates the successor of `old`, for storage whose contents need not survive. A request that fails leaves `old`
 * as it was, unless freeing it first was the only hope.
 */
export function reallocate<T>(
  old: OwnedView | undefined,
  context: DeviceContext,
  byteLength: number,
  next: () => T,
): T {
  let successor: T | undefined;
  try {
    successor = next();
  } catch (error) {
    const room = old?.allocation.context === context && context.memory.wouldFit(byteLength, old.allocation);
    if (!hasCode(error, "OUT_OF_MEMORY") || !room) throw error;
  }
  old?.lease.end("ended when its storage was reallocated");
  return successor ?? next();
}
