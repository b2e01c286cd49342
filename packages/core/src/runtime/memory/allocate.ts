// Users' allocations: their options, and what makes them owners.

import type { Stream } from "../../api/stream.ts";
import { ownQueueOf } from "../../api/unwrap.ts";
import { checkChoice, invalid } from "../../base/checks.ts";
import { HalyardError, hasCode } from "../../base/error.ts";
import type { Allocator, MemoryKind } from "../../contract/memory.ts";
import { checkAlignment, checkAllocator } from "../allocators/checks.ts";
import { DEFAULT_ALIGNMENT } from "../allocators/size-class.ts";
import type { DeviceContext } from "../device/context.ts";
import type { Allocation } from "./allocation.ts";
import { Ownership } from "./lease.ts";
import { type View, wholeView } from "./view.ts";

/** How to allocate a buffer or a tensor. */
export interface AllocateOptions {
  /** "device" by default. A kind that the device lacks is UNSUPPORTED. */
  memory?: MemoryKind;
  /** A power of two. Every allocation is aligned to 256 bytes anyway. */
  alignment?: number;
  /** One built on `device.allocator`. */
  allocator?: Allocator;
  /** The stream that will use it first. */
  stream?: Stream;
  /** Shown by `liveAllocations` and in messages. */
  label?: string;
}

/** The public function that the user called. The stack that `trackLeaks` records starts at its caller. */
export type Entry = object;

export interface OwnedView extends View {
  readonly lease: Ownership;
}

const MEMORY_KINDS: readonly MemoryKind[] = ["device", "pinned", "managed"];

/** Checks the options, and gives the allocator that they choose. */
export function checkAllocateOptions(context: DeviceContext, options: AllocateOptions): Allocator {
  const { memory, alignment, allocator, stream, label } = options;
  if (label !== undefined && typeof label !== "string") throw invalid("label", "a string", label);
  if (alignment !== undefined) checkAlignment(alignment);
  if (stream !== undefined) ownQueueOf(context, stream);
  const stock = context.memory.allocatorOf(
    memory === undefined ? "device" : checkChoice(memory, MEMORY_KINDS, "memory"),
  );
  if (stock === undefined) {
    const kinds = context.info.memoryKinds.join(", ");
    throw new HalyardError("UNSUPPORTED", `${context.name} has no ${memory} memory; its kinds are: ${kinds}`);
  }
  return allocator === undefined ? stock : checkAllocator(allocator, "allocator");
}

export function checkBufferLimit(context: DeviceContext, byteLength: number): void {
  const { maxBufferBytes } = context.info.limits;
  if (byteLength <= maxBufferBytes) return;
  throw new HalyardError(
    "LIMIT_EXCEEDED",
    `cannot allocate ${byteLength} bytes on ${context.name}, whose maxBufferBytes is ${maxBufferBytes}`,
  );
}

export function allocateOwned(
  context: DeviceContext,
  byteLength: number,
  options: AllocateOptions,
  entry: Entry,
): OwnedView {
  context.checkOpen();
  const allocator = checkAllocateOptions(context, options);
  checkBufferLimit(context, byteLength);
  const queue = options.stream === undefined ? undefined : ownQueueOf(context, options.stream);
  const alignment = Math.max(options.alignment ?? 0, DEFAULT_ALIGNMENT);
  const allocation = context.memory.allocate(byteLength, queue, allocator, alignment);
  const { memory } = allocation.storage;
  if (options.memory !== undefined && options.memory !== memory) {
    allocation.dispose();
    const problem = `${options.memory} memory was asked for, but the allocator ${allocator.name} gives ${memory} memory`;
    throw new HalyardError("INVALID_ARGUMENT", problem);
  }
  allocation.label = options.label;
  return own(allocation, entry);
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
  const error = new Error();
  (Error as { captureStackTrace?(target: object, above: Entry): void }).captureStackTrace?.(error, entry);
  return (error.stack ?? "").replace(/^Error.*\n/, "");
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
