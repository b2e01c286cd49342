// A device's memory: which allocator serves a request, what is live, and when a block may go back.

import { cachingAllocator } from "../allocators/caching.ts";
import { checkAllocator } from "../allocators/checks.ts";
import { DEFAULT_ALIGNMENT } from "../allocators/size-class.ts";
import type { Allocator, Block, BufferImpl, MemoryKind } from "../contract/memory.ts";
import type { DeviceOptions } from "../contract/platform.ts";
import type { DeviceContext } from "../device/context.ts";
import { HalyardError, hasCode, toHalyardError } from "../errors/error.ts";
import type { Queue } from "../ordering/queue.ts";
import { Allocation } from "./allocation.ts";
import { Reservations } from "./reservations.ts";
import { RestingBlocks } from "./resting.ts";
import { type BlockSource, Storage } from "./storage.ts";

/** How much of a device's memory is taken. */
export interface MemoryStats {
  /** The sum of the live owners' `byteLength`. */
  usedBytes: number;
  /** Held from the backend, the cache included. */
  reservedBytes: number;
  peakUsedBytes: number;
  liveAllocations: number;
}

export class DeviceMemory {
  /** Serves "device" memory, unless a buffer names another. */
  readonly allocator: Allocator;
  readonly #context: DeviceContext;
  readonly #reservations: Reservations;
  readonly #resting = new RestingBlocks();
  readonly #caches = new Map<MemoryKind, Allocator>();
  /** Users' allocators that have served a buffer, with the number of blocks that each has out. */
  readonly #customAllocators = new Map<Allocator, BlockSource & { blocks: number }>();
  readonly #allocations: Allocation[] = [];
  #usedBytes = 0;
  #peakUsedBytes = 0;
  #liveAllocations = 0;

  constructor(context: DeviceContext, options: DeviceOptions) {
    this.#context = context;
    this.#reservations = new Reservations(context.impl, options.memoryLimit ?? Infinity);
    for (const memory of context.info.memoryKinds) {
      if (memory === "device" && options.allocator !== undefined) continue;
      this.#caches.set(memory, cachingAllocator(this.#reservations.allocatorOf(memory)));
    }
    this.allocator =
      this.#caches.get("device") ??
      checkAllocator(
        options.allocator?.(this.#reservations.allocatorOf("device")) as Allocator,
        "what options.allocator returns",
      );
  }

  /** Undefined for a kind that the device lacks. */
  allocatorOf(memory: MemoryKind): Allocator | undefined {
    return memory === "device" ? this.allocator : this.#caches.get(memory);
  }

  /** `queue` is the one that will use it first, where that is known. */
  allocate(byteLength: number, queue?: Queue, allocator = this.allocator, alignment = DEFAULT_ALIGNMENT): Allocation {
    // An empty buffer has a block too, so that every buffer has a handle.
    const blockBytes = Math.max(byteLength, 1);
    const reusable = alignment === DEFAULT_ALIGNMENT;
    let storage = reusable ? this.#resting.take(allocator, blockBytes, queue) : undefined;
    try {
      storage ??= this.#fetch(allocator, blockBytes, alignment);
    } catch (error) {
      storage = this.#retry(error, byteLength, () => {
        const resting = reusable ? this.#resting.takeAnySize(allocator, blockBytes, queue) : undefined;
        return resting ?? this.#fetch(allocator, blockBytes, alignment);
      });
    }
    return this.#list(
      new Allocation(this.#context, byteLength, storage, storage.inUse ? storage.soleQueue() : undefined),
    );
  }

  /** For a native image, which no allocator serves. */
  reserve(byteLength: number, create: () => BufferImpl): Allocation {
    const reservations = this.#reservations;
    const fetch = (): Storage =>
      new Storage(reservations.reserve(byteLength, "device", create), reservations, undefined, "device");
    let storage: Storage;
    try {
      storage = fetch();
    } catch (error) {
      storage = this.#retry(error, byteLength, fetch);
    }
    return this.#list(new Allocation(this.#context, byteLength, storage));
  }

  /** For a wrapped handle. `release` is called after its last use. */
  adopt(block: Block, release: () => void): Allocation {
    const deallocate = (): void => {
      block.handle.free();
      release();
    };
    const storage = new Storage(block, { deallocate }, undefined, "device");
    return this.#list(new Allocation(this.#context, block.byteLength, storage));
  }

  /** Makes it part of the statistics. */
  count(allocation: Allocation): void {
    allocation.counted = true;
    this.#liveAllocations++;
    this.#usedBytes += allocation.byteLength;
    this.#peakUsedBytes = Math.max(this.#peakUsedBytes, this.#usedBytes);
  }

  /** Swaps an unused allocation's storage for one that `queue` need not wait for, if there is memory for that. */
  exchange(allocation: Allocation, queue: Queue | undefined): void {
    const inherited = allocation.storage;
    const allocator = inherited.allocator as Allocator;
    const blockBytes = Math.max(allocation.byteLength, 1);
    try {
      const resting = queue && this.#resting.take(allocator, blockBytes, queue);
      allocation.storage = resting ?? this.#fetch(allocator, blockBytes, DEFAULT_ALIGNMENT);
      this.#putAway(inherited);
    } catch (error) {
      if (!hasCode(error, "OUT_OF_MEMORY")) throw error;
    }
  }

  /** The storage leaves once no mapping is left, so each `unmap` of a disposed allocation calls this again. */
  dispose(allocation: Allocation): void {
    allocation.disposed = true;
    if (allocation.counted) {
      allocation.counted = false;
      this.#liveAllocations--;
      this.#usedBytes -= allocation.byteLength;
    }
    if (allocation.mappings !== undefined || allocation.listIndex < 0) return;
    const last = this.#allocations.pop() as Allocation;
    if (last !== allocation) this.#allocations[allocation.listIndex] = last;
    last.listIndex = allocation.listIndex;
    allocation.listIndex = -1;
    this.#putAway(allocation.storage);
  }

  /** Whether `byteLength` would be within the memory limit once `freed` had gone. */
  wouldFit(byteLength: number, freed: Allocation): boolean {
    return this.#reservations.bytes - freed.storage.block.byteLength + byteLength <= this.#reservations.limit;
  }

  stats(): MemoryStats {
    return {
      usedBytes: this.#usedBytes,
      reservedBytes: this.#reservations.bytes,
      peakUsedBytes: this.#peakUsedBytes,
      liveAllocations: this.#liveAllocations,
    };
  }

  live(): Allocation[] {
    return this.#allocations.filter(({ counted }) => counted);
  }

  trim(): void {
    for (const [allocator, { blocks }] of this.#customAllocators) {
      allocator.trim();
      if (blocks === 0 && allocator !== this.allocator) this.#customAllocators.delete(allocator);
    }
    for (const cache of this.#caches.values()) cache.trim();
  }

  /** Frees everything, once the work that uses it is over: that may be on other devices' streams. */
  async close(): Promise<void> {
    for (const allocation of [...this.#allocations]) {
      allocation.mappings = undefined;
      this.dispose(allocation);
    }
    await this.#resting.whenEmpty();
    try {
      this.trim();
    } finally {
      this.#reservations.freeAll();
    }
  }

  #list(allocation: Allocation): Allocation {
    allocation.listIndex = this.#allocations.push(allocation) - 1;
    return allocation;
  }

  #putAway(storage: Storage): void {
    if (storage.inUse) this.#resting.add(storage);
    else storage.source.deallocate(storage.block);
  }

  #fetch(allocator: Allocator, byteLength: number, alignment: number): Storage {
    for (const memory of this.#context.info.memoryKinds) {
      if (allocator !== this.#caches.get(memory)) continue;
      return new Storage(allocator.allocate(byteLength, alignment), allocator, allocator, memory);
    }
    return this.#fetchCustom(allocator, byteLength, alignment);
  }

  /** A user's allocator is not trusted: a wrong block would corrupt memory, and a throw would stop a queue. */
  #fetchCustom(allocator: Allocator, byteLength: number, alignment: number): Storage {
    const context = this.#context;
    const source = this.#customAllocators.get(allocator) ?? {
      blocks: 0,
      deallocate(block: Block): void {
        this.blocks--;
        context.guard(`the allocator ${allocator.name}`, () => allocator.deallocate(block));
      },
    };
    this.#customAllocators.set(allocator, source);
    const block = allocator.allocate(byteLength, alignment);
    source.blocks++;
    const memory = block?.byteLength >= byteLength ? this.#reservations.kindOf(block) : undefined;
    if (memory !== undefined && block.byteOffset % alignment === 0)
      return new Storage(block, source, allocator, memory);
    source.deallocate(block);
    throw new HalyardError(
      "INVALID_ARGUMENT",
      `the allocator ${allocator.name} gave no block of ${byteLength} bytes, aligned to ${alignment}, in the memory ` +
        `of this ${context.name} device; build it on device.allocator`,
    );
  }

  /** Makes all the room that can be made without waiting, and tries again. */
  #retry(firstError: unknown, byteLength: number, fetch: () => Storage): Storage {
    try {
      if (!hasCode(firstError, "OUT_OF_MEMORY")) throw firstError;
      this.#context.poll();
      this.trim();
      return fetch();
    } catch (thrown) {
      const cause = toHalyardError(thrown, "OUT_OF_MEMORY", "the allocator threw");
      if (cause.code === "DEVICE_LOST") this.#context.onFailure(cause);
      if (cause.code !== "OUT_OF_MEMORY") throw cause;
      const cached = this.#reservations.bytes - this.#usedBytes;
      throw new HalyardError(
        "OUT_OF_MEMORY",
        `cannot allocate ${byteLength} bytes on ${this.#context.name}, where ${this.#usedBytes} bytes are used and ` +
          `${cached} are cached or held by pending work: ${cause.message}`,
        { cause },
      );
    }
  }
}
