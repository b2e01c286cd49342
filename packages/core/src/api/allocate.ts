// The options of users' allocations.

import { checkChoice, invalid } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import type { Allocator, MemoryKind } from "../contract/memory.ts";
import { checkAlignment, checkAllocator } from "../runtime/allocators/checks.ts";
import { DEFAULT_ALIGNMENT } from "../runtime/allocators/size-class.ts";
import type { DeviceContext } from "../runtime/device/context.ts";
import { checkBufferLimit, type Entry, type OwnedView, own } from "../runtime/memory/owners.ts";
import type { Stream } from "./stream.ts";
import { ownQueueOf } from "./unwrap.ts";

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

export const ALLOCATE_OPTIONS: readonly string[] = ["memory", "alignment", "allocator", "stream", "label"];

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
