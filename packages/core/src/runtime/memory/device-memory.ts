// A device's memory: which allocator serves a request, what is live, and when a block may go back.

import { HalyardError, hasCode, toHalyardError } from "../../base/error.ts";
import type { Allocator, Block, BufferImpl, MemoryKind } from "../../contract/memory.ts";
import type { DeviceOptions } from "../../contract/platform.ts";
import { cachingAllocator } from "../allocators/caching.ts";
import { checkAllocator } from "../allocators/checks.ts";
import { DEFAULT_ALIGNMENT } from "../allocators/size-class.ts";
import type { DeviceContext } from "../device/context.ts";
import type { CaptureMemory } from "../graphs/capture-memory.ts";
import type { Queue } from "../ordering/queue.ts";
import { Allocation } from "./allocation.ts";
import { PendingFrees, type StorageRequest } from "./pending-frees.ts";
import { Reservations } from "./reservations.ts";
import { Storage, type Supplier } from "./storage.ts";
import { CacheSupplier, CustomSupplier, ImageSupplier } from "./suppliers.ts";

/** How much of a device's memory is taken. */
export interface MemoryStats {
  /** The sum of the live owners' `byteLength`. */
  usedBytes: number;
  /** Held from the backend, the cache included. */
  reservedBytes: number;
  /** The most that `usedBytes` has been. */
  peakUsedBytes: number;
  /** How many allocations have not been disposed. */
  liveAllocations: number;
}

const FEW_SUPPLIERS = 16;

export class DeviceMemory {
  /** Serves "device" memory, unless a buffer names another. */
  readonly allocator: Allocator;
  /** Set while a stream of the device is captured. */
  capture: CaptureMemory | undefined;
  readonly #context: DeviceContext;
  readonly #reservations: Reservations;
  readonly #pendingFrees = new PendingFrees();
  readonly #caches = new Map<MemoryKind, Allocator>();
  /** The caches, and the users' allocators that have served a buffer. */
  readonly #suppliers = new Map<Allocator, CacheSupplier | CustomSupplier>();
  readonly #imageSuppliers = new Map<string, Supplier>();
  readonly #allocations: Allocation[] = [];
  #suppliersBeforeSweep = FEW_SUPPLIERS;
  #usedBytes = 0;
  #peakUsedBytes = 0;
  #liveAllocations = 0;

  constructor(context: DeviceContext, options: DeviceOptions) {
    this.#context = context;
    this.#reservations = new Reservations(context.impl, options.memoryLimit ?? Infinity);
    for (const memory of context.info.memoryKinds) {
      if (memory === "device" && options.allocator !== undefined) continue;
      const cache = cachingAllocator(this.#reservations.allocatorOf(memory));
      this.#caches.set(memory, cache);
      this.#suppliers.set(cache, new CacheSupplier(cache, memory));
    }
    const custom = options.allocator?.(this.#reservations.allocatorOf("device")) as Allocator;
    this.allocator = this.#caches.get("device") ?? checkAllocator(custom, "what options.allocator returns");
  }

  /** Undefined for a kind that the device lacks. */
  allocatorOf(memory: MemoryKind): Allocator | undefined {
    return memory === "device" ? this.allocator : this.#caches.get(memory);
  }

  /** `queue` is the one that will use it first, where that is known. */
  allocate(byteLength: number, queue?: Queue, allocator = this.allocator, alignment = DEFAULT_ALIGNMENT): Allocation {
    const origin = this.#suppliers.get(allocator) ?? this.#meet(allocator);
    // An empty buffer has a block too, so that every buffer has a handle.
    return this.#supply(byteLength, { origin, byteLength: Math.max(byteLength, 1), alignment, queue });
  }

  /** For a native image. Those of one `sort` can stand in for each other. */
  allocateImage(sort: string, byteLength: number, create: () => BufferImpl): Allocation {
    const suppliers = this.#imageSuppliers;
    const origin = suppliers.get(sort) ?? new ImageSupplier(this.#reservations, create, () => suppliers.delete(sort));
    const allocation = this.#supply(byteLength, { origin, byteLength, alignment: 1, queue: undefined });
    suppliers.set(sort, origin);
    return allocation;
  }

  /** For a wrapped handle. `release` is called after its last use. */
  adopt(block: Block, release: () => void): Allocation {
    const deallocate = (): void => {
      block.handle.free();
      release();
    };
    const storage = new Storage(block, { allocator: undefined, deallocate }, "device", 1);
    const allocation = new Allocation(this.#context, block.byteLength, storage);
    allocation.isForeign = true;
    return this.#list(allocation);
  }

  /** Keeps storage that has no allocation, until the result is disposed. */
  hold(storage: Storage): Allocation {
    return this.#list(new Allocation(this.#context, storage.block.byteLength, storage));
  }

  /** Makes it part of the statistics. */
  count(allocation: Allocation): void {
    allocation.counted = true;
    this.#liveAllocations++;
    this.#usedBytes += allocation.byteLength;
    this.#peakUsedBytes = Math.max(this.#peakUsedBytes, this.#usedBytes);
  }

  /**
   * Swaps an unused allocation's storage for one that `queue` need not wait for. With no memory for that, it may wait
   * for work that is sure to finish, but not for a stream that is held up.
   */
  exchange(allocation: Allocation, queue: Queue | undefined): void {
    const inherited = allocation.storage;
    const origin = inherited.origin as Supplier;
    const request = { origin, byteLength: Math.max(allocation.byteLength, 1), alignment: inherited.alignment, queue };
    let storage: Storage;
    try {
      storage = (queue && this.#pendingFrees.take(request)) ?? origin.fetch(request.byteLength, request.alignment);
    } catch (error) {
      if (hasCode(error, "OUT_OF_MEMORY") && inherited.isAllSubmitted) return;
      storage = this.#retry(error, allocation.byteLength, request, queue !== undefined);
    }
    allocation.storage = storage;
    this.#putAway(inherited);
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
    if (!this.capture?.keep(allocation)) this.#putAway(allocation.storage);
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
    for (const allocator of this.#suppliers.keys()) allocator.trim();
  }

  /** Frees everything, once the work that uses it is over: that may be on other devices' streams. */
  async close(): Promise<void> {
    for (const allocation of [...this.#allocations]) {
      allocation.mappings = undefined;
      this.dispose(allocation);
    }
    await this.#pendingFrees.whenEmpty();
    try {
      this.trim();
    } finally {
      this.#reservations.freeAll();
    }
  }

  #meet(allocator: Allocator): Supplier {
    if (this.#suppliers.size >= this.#suppliersBeforeSweep) {
      this.#dropUnusedSuppliers();
      this.#suppliersBeforeSweep = Math.max(2 * this.#suppliers.size, FEW_SUPPLIERS);
    }
    const supplier = new CustomSupplier(allocator, this.#context, this.#reservations);
    this.#suppliers.set(allocator, supplier);
    return supplier;
  }

  /** A program may make an allocator for each request, and drop it. One that is used again is met again. */
  #dropUnusedSuppliers(): void {
    for (const [allocator, supplier] of this.#suppliers) {
      if (!(supplier instanceof CustomSupplier) || supplier.blocks > 0 || allocator === this.allocator) continue;
      this.#suppliers.delete(allocator);
      allocator.trim();
    }
  }

  #list(allocation: Allocation): Allocation {
    allocation.listIndex = this.#allocations.push(allocation) - 1;
    this.capture?.add(allocation);
    return allocation;
  }

  #putAway(storage: Storage): void {
    if (storage.inUse) this.#pendingFrees.add(storage);
    else storage.origin.deallocate(storage.block);
  }

  #supply(byteLength: number, request: StorageRequest<Supplier>): Allocation {
    const spare = this.capture?.take(request);
    if (spare !== undefined) return this.#list(new Allocation(this.#context, byteLength, spare));
    let storage: Storage;
    try {
      storage = this.#pendingFrees.take(request) ?? request.origin.fetch(request.byteLength, request.alignment);
    } catch (error) {
      storage = this.#retry(error, byteLength, request);
    }
    const allocation = new Allocation(this.#context, byteLength, storage);
    if (storage.inUse) allocation.inherited = { queue: storage.soleQueue(), named: request.queue !== undefined };
    return this.#list(allocation);
  }

  /** Makes all the room that can be made without waiting, and tries again. */
  #retry(firstError: unknown, byteLength: number, request: StorageRequest<Supplier>, mayInherit = true): Storage {
    const { origin } = request;
    try {
      if (!hasCode(firstError, "OUT_OF_MEMORY")) throw firstError;
      this.#context.poll();
      this.trim();
      const pending = mayInherit ? this.#pendingFrees.takeAnySize(request) : undefined;
      return pending ?? origin.fetch(request.byteLength, request.alignment);
    } catch (thrown) {
      const cause = toHalyardError(thrown, "OUT_OF_MEMORY", "the allocator threw");
      if (cause.code === "DEVICE_LOST") this.#context.onFailure(cause);
      if (cause.code !== "OUT_OF_MEMORY") throw cause;
      const problem = `cannot allocate ${byteLength} bytes on ${this.#context.name}, where ${this.#describeUse()}`;
      throw new HalyardError("OUT_OF_MEMORY", `${problem}: ${cause.message}`, { cause });
    }
  }

  /** Where the reserved bytes are. */
  #describeUse(): string {
    const rounding = this.live().reduce((total, each) => total + each.storage.block.byteLength - each.byteLength, 0);
    const rest = this.#reservations.bytes - this.#usedBytes - rounding;
    return [
      `${this.#usedBytes} bytes are used`,
      ...(rounding > 0 ? [`${rounding} are lost to rounding sizes up`] : []),
      `${rest > 0 ? rest : "none"} are cached or held by pending work`,
    ].join(" and ");
  }
}
