import { checkOptions, checkSize } from "../../base/checks.ts";
import { hasCode } from "../../base/error.ts";
import type { Allocator, Block } from "../../contract/memory.ts";
import { checkAllocator } from "./checks.ts";
import { DEFAULT_ALIGNMENT, roundUp } from "./size-class.ts";

const DEFAULT_SEGMENT_BYTES = 32 * 2 ** 20;

/** A stretch of a segment. The stretches of one segment form a list, in which no two free ones are neighbours. */
interface Stretch {
  readonly segment: Block;
  readonly start: number;
  byteLength: number;
  previous: Stretch | undefined;
  next: Stretch | undefined;
}

class PoolAllocator implements Allocator {
  readonly name: string;
  readonly #upstream: Allocator;
  readonly #segmentBytes: number;
  /** A block without a stretch is upstream's own. */
  readonly #used = new Map<Block, Stretch | undefined>();
  /** Bin n holds the free stretches of 2^n bytes up to twice that. */
  readonly #bins = Array.from({ length: 54 }, () => new Set<Stretch>());

  constructor(upstream: Allocator, segmentBytes: number) {
    this.name = `pool(${upstream.name})`;
    this.#upstream = upstream;
    this.#segmentBytes = segmentBytes;
  }

  allocate(byteLength: number, alignment: number): Block {
    const rounded = roundUp(byteLength, DEFAULT_ALIGNMENT);
    const pooled = alignment <= DEFAULT_ALIGNMENT && rounded <= this.#segmentBytes;
    try {
      if (!pooled) return this.#passThrough(byteLength, alignment);
      return this.#carve(this.#takeFree(rounded) ?? this.#newSegment(), rounded);
    } catch (error) {
      if (!hasCode(error, "OUT_OF_MEMORY")) throw error;
    }
    this.trim();
    return this.#passThrough(byteLength, alignment);
  }

  deallocate(block: Block): void {
    let stretch = this.#used.get(block);
    if (!this.#used.delete(block)) return;
    if (stretch === undefined) {
      this.#upstream.deallocate(block);
      return;
    }
    const { previous, next } = stretch;
    if (next !== undefined && this.#binOf(next).delete(next)) absorb(stretch, next);
    if (previous !== undefined && this.#binOf(previous).delete(previous)) stretch = absorb(previous, stretch);
    this.#binOf(stretch).add(stretch);
  }

  owns(block: Block): boolean {
    return this.#used.has(block);
  }

  trim(): void {
    for (const bin of this.#bins) {
      for (const stretch of bin) {
        if (stretch.previous !== undefined || stretch.next !== undefined) continue;
        bin.delete(stretch);
        this.#upstream.deallocate(stretch.segment);
      }
    }
    this.#upstream.trim();
  }

  #passThrough(byteLength: number, alignment: number): Block {
    const block = this.#upstream.allocate(byteLength, alignment);
    this.#used.set(block, undefined);
    return block;
  }

  #binOf({ byteLength }: Stretch): Set<Stretch> {
    return this.#bins[Math.floor(Math.log2(byteLength))] as Set<Stretch>;
  }

  #takeFree(byteLength: number): Stretch | undefined {
    for (const bin of this.#bins.slice(Math.floor(Math.log2(byteLength)))) {
      for (const stretch of bin) {
        if (stretch.byteLength >= byteLength && bin.delete(stretch)) return stretch;
      }
    }
    return undefined;
  }

  #newSegment(): Stretch {
    const segment = this.#upstream.allocate(this.#segmentBytes, DEFAULT_ALIGNMENT);
    return { segment, start: 0, byteLength: this.#segmentBytes, previous: undefined, next: undefined };
  }

  #carve(stretch: Stretch, byteLength: number): Block {
    const { segment, start, next } = stretch;
    if (stretch.byteLength > byteLength) {
      const left = stretch.byteLength - byteLength;
      const rest = { segment, start: start + byteLength, byteLength: left, previous: stretch, next };
      if (next !== undefined) next.previous = rest;
      stretch.next = rest;
      stretch.byteLength = byteLength;
      this.#binOf(rest).add(rest);
    }
    const block = { handle: segment.handle, byteOffset: segment.byteOffset + start, byteLength };
    this.#used.set(block, stretch);
    return block;
  }
}

function absorb(first: Stretch, second: Stretch): Stretch {
  first.byteLength += second.byteLength;
  first.next = second.next;
  if (second.next !== undefined) second.next.previous = first;
  return first;
}

/**
 * Splits segments of `segmentBytes` (32 MiB by default) into blocks, and merges the blocks that come back. It suits
 * sizes that never recur. Segments stay until a trim; a request larger than one goes straight upstream.
 */
export function poolAllocator(upstream: Allocator, options?: { segmentBytes?: number }): Allocator {
  const { segmentBytes = DEFAULT_SEGMENT_BYTES } = checkOptions(options);
  return new PoolAllocator(
    checkAllocator(upstream, "upstream"),
    roundUp(checkSize(segmentBytes, "segmentBytes"), DEFAULT_ALIGNMENT),
  );
}
