import { RangeAllocator, roundUp, type Span } from "@halyard/bytes";
import { checkSize } from "../../base/checks.ts";
import { hasCode } from "../../base/error.ts";
import { knownOptions } from "../../base/slips.ts";
import type { Allocator, Block } from "../../contract/memory.ts";
import { checkAllocator } from "./checks.ts";
import { DEFAULT_ALIGNMENT } from "./size-class.ts";

const DEFAULT_SEGMENT_BYTES = 32 * 2 ** 20;

/**
 * Segments lie in unrelated allocations, so the pool numbers them, and lays them out by number in an address space of
 * its own. A gap follows each, which keeps the free ranges of two segments from being merged.
 */
class PoolAllocator implements Allocator {
  readonly name: string;
  readonly #upstream: Allocator;
  readonly #segmentBytes: number;
  readonly #segmentPitch: number;
  readonly #ranges = new RangeAllocator(DEFAULT_ALIGNMENT);
  readonly #segments = new Map<number, Block>();
  /** The numbers of segments that went back upstream. */
  readonly #spareNumbers: number[] = [];
  /** A block without a span is upstream's own. */
  readonly #used = new Map<Block, Span | undefined>();

  constructor(upstream: Allocator, segmentBytes: number) {
    this.name = `pool(${upstream.name})`;
    this.#upstream = upstream;
    this.#segmentBytes = segmentBytes;
    this.#segmentPitch = segmentBytes + DEFAULT_ALIGNMENT;
  }

  allocate(byteLength: number, alignment: number): Block {
    const pooled = alignment <= DEFAULT_ALIGNMENT && byteLength <= this.#segmentBytes;
    try {
      return pooled ? this.#carve(byteLength) : this.#passThrough(byteLength, alignment);
    } catch (error) {
      if (!hasCode(error, "OUT_OF_MEMORY")) throw error;
    }
    this.trim();
    return this.#passThrough(byteLength, alignment);
  }

  deallocate(block: Block): void {
    const span = this.#used.get(block);
    if (!this.#used.delete(block)) return;
    if (span === undefined) this.#upstream.deallocate(block);
    else this.#ranges.free(span);
  }

  owns(block: Block): boolean {
    return this.#used.has(block);
  }

  trim(): void {
    for (const [number, segment] of this.#segments) {
      if (!this.#ranges.withdraw(this.#spanOfSegment(number))) continue;
      this.#segments.delete(number);
      this.#spareNumbers.push(number);
      this.#upstream.deallocate(segment);
    }
    this.#upstream.trim();
  }

  #passThrough(byteLength: number, alignment: number): Block {
    const block = this.#upstream.allocate(byteLength, alignment);
    this.#used.set(block, undefined);
    return block;
  }

  #carve(byteLength: number): Block {
    let span = this.#ranges.allocate(byteLength, DEFAULT_ALIGNMENT);
    if (span === undefined) {
      this.#addSegment();
      span = this.#ranges.allocate(byteLength, DEFAULT_ALIGNMENT) as Span;
    }
    const { start, end } = span;
    const { handle, byteOffset } = this.#segments.get(Math.floor(start / this.#segmentPitch)) as Block;
    const block = { handle, byteOffset: byteOffset + (start % this.#segmentPitch), byteLength: end - start };
    this.#used.set(block, span);
    return block;
  }

  #addSegment(): void {
    const segment = this.#upstream.allocate(this.#segmentBytes, DEFAULT_ALIGNMENT);
    const number = this.#spareNumbers.pop() ?? this.#segments.size;
    this.#segments.set(number, segment);
    this.#ranges.free(this.#spanOfSegment(number));
  }

  #spanOfSegment(number: number): Span {
    const start = number * this.#segmentPitch;
    return { start, end: start + this.#segmentBytes };
  }
}

/**
 * Splits segments of `segmentBytes` (32 MiB by default) into blocks, and merges the blocks that come back. It suits
 * sizes that never recur. Segments stay until a trim; a request larger than one goes straight upstream.
 */
export function poolAllocator(upstream: Allocator, options?: { segmentBytes?: number }): Allocator {
  const { segmentBytes = DEFAULT_SEGMENT_BYTES } = knownOptions(options, ["segmentBytes"], "poolAllocator()");
  return new PoolAllocator(
    checkAllocator(upstream, "upstream"),
    roundUp(checkSize(segmentBytes, "segmentBytes"), DEFAULT_ALIGNMENT),
  );
}
