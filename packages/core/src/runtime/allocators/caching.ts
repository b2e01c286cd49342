import { checkSize } from "../../base/checks.ts";
import { hasCode } from "../../base/error.ts";
import { knownOptions } from "../../base/slips.ts";
import type { Allocator, Block } from "../../contract/memory.ts";
import { checkAllocator } from "./checks.ts";
import { DEFAULT_ALIGNMENT, sizeClassOf } from "./size-class.ts";

const MIN_IDLE_BOUND = 256 * 2 ** 20;

interface Entry {
  readonly block: Block;
  /** The idle blocks of its size class, oldest first. None for a block that goes straight back upstream. */
  readonly freeList: Entry[] | undefined;
  /** When it came back, or 0 while it is in use. */
  idleSince: number;
}

class CachingAllocator implements Allocator {
  readonly name: string;
  readonly #upstream: Allocator;
  readonly #maxIdleBytes: number | undefined;
  readonly #entries = new Map<Block, Entry>();
  readonly #freeLists = new Map<number, Entry[]>();
  #clock = 0;
  #idleBytes = 0;
  #usedBytes = 0;
  #peakUsedBytes = 0;

  constructor(upstream: Allocator, maxIdleBytes: number | undefined) {
    this.name = `caching(${upstream.name})`;
    this.#upstream = upstream;
    this.#maxIdleBytes = maxIdleBytes;
  }

  allocate(byteLength: number, alignment: number): Block {
    const sizeClass = sizeClassOf(byteLength);
    let entry = alignment <= DEFAULT_ALIGNMENT ? this.#freeLists.get(sizeClass)?.pop() : undefined;
    if (entry === undefined) {
      entry = this.#fetch(byteLength, sizeClass, Math.max(alignment, DEFAULT_ALIGNMENT));
      this.#entries.set(entry.block, entry);
    } else {
      entry.idleSince = 0;
      this.#idleBytes -= entry.block.byteLength;
    }
    this.#usedBytes += entry.block.byteLength;
    this.#peakUsedBytes = Math.max(this.#peakUsedBytes, this.#usedBytes);
    return entry.block;
  }

  deallocate(block: Block): void {
    const entry = this.#entries.get(block);
    if (entry?.idleSince !== 0) return;
    this.#usedBytes -= block.byteLength;
    const bound = this.#maxIdleBytes ?? Math.max(MIN_IDLE_BOUND, this.#peakUsedBytes);
    if (entry.freeList === undefined || block.byteLength > bound) {
      this.#handBack(block);
      return;
    }
    entry.idleSince = ++this.#clock;
    entry.freeList.push(entry);
    this.#idleBytes += block.byteLength;
    while (this.#idleBytes > bound) this.#evictOldest(entry);
  }

  owns(block: Block): boolean {
    return this.#entries.get(block)?.idleSince === 0;
  }

  trim(): void {
    for (const freeList of this.#freeLists.values()) {
      for (const { block } of freeList.splice(0)) this.#handBack(block);
    }
    this.#idleBytes = 0;
    this.#peakUsedBytes = this.#usedBytes;
    this.#upstream.trim();
  }

  #fetch(byteLength: number, sizeClass: number, alignment: number): Entry {
    const freeList = this.#freeLists.get(sizeClass) ?? [];
    this.#freeLists.set(sizeClass, freeList);
    const cacheable = alignment === DEFAULT_ALIGNMENT;
    try {
      const block = this.#upstream.allocate(cacheable ? sizeClass : byteLength, alignment);
      return { block, freeList: cacheable ? freeList : undefined, idleSince: 0 };
    } catch (error) {
      if (!hasCode(error, "OUT_OF_MEMORY")) throw error;
    }
    // Memory is short, so neither idle blocks nor rounding may stand in the way.
    this.trim();
    const block = this.#upstream.allocate(byteLength, alignment);
    return { block, freeList: cacheable && block.byteLength >= sizeClass ? freeList : undefined, idleSince: 0 };
  }

  #evictOldest(newest: Entry): void {
    let oldest = newest;
    for (const [first] of this.#freeLists.values()) {
      if (first !== undefined && first.idleSince < oldest.idleSince) oldest = first;
    }
    oldest.freeList?.shift();
    this.#idleBytes -= oldest.block.byteLength;
    this.#handBack(oldest.block);
  }

  #handBack(block: Block): void {
    this.#entries.delete(block);
    this.#upstream.deallocate(block);
  }
}

/**
 * The default allocator. It keeps returned blocks for later requests of the same size class, so a small request never
 * takes a large block. The longest idle go back upstream once more than `maxIdleBytes` are idle: by default 256 MiB,
 * or the most that was in use at once since the last trim, if that is more.
 */
export function cachingAllocator(upstream: Allocator, options?: { maxIdleBytes?: number }): Allocator {
  const { maxIdleBytes } = knownOptions(options, ["maxIdleBytes"], "cachingAllocator()");
  return new CachingAllocator(
    checkAllocator(upstream, "upstream"),
    maxIdleBytes === undefined ? undefined : checkSize(maxIdleBytes, "maxIdleBytes"),
  );
}
