// Allocators that choose between two upstreams.

import { checkSize } from "../../base/checks.ts";
import { hasCode } from "../../base/error.ts";
import { knownOptions } from "../../base/slips.ts";
import type { Allocator, Block } from "../../contract/memory.ts";
import { checkAllocator } from "./checks.ts";

type Take = (from: Allocator) => Block;

function eitherOf(
  kind: string,
  upstreams: readonly Allocator[],
  choose: (take: Take, byteLength: number) => Block,
): Allocator {
  // Asking the upstreams' `owns` would not do: where one is built on the other, both own the outer one's blocks.
  const origins = new Map<Block, Allocator>();
  return {
    name: `${kind}(${upstreams.map(({ name }) => name).join(", ")})`,
    allocate(byteLength, alignment) {
      return choose((from) => {
        const block = from.allocate(byteLength, alignment);
        origins.set(block, from);
        return block;
      }, byteLength);
    },
    deallocate(block) {
      origins.get(block)?.deallocate(block);
      origins.delete(block);
    },
    owns: (block) => origins.has(block),
    trim() {
      for (const upstream of upstreams) upstream.trim();
    },
  };
}

/** Takes from `primary`, and from `secondary` when that is out of memory. Each block goes back to its owner. */
export function fallbackAllocator(primary: Allocator, secondary: Allocator): Allocator {
  return eitherOf("fallback", [checkAllocator(primary, "primary"), checkAllocator(secondary, "secondary")], (take) => {
    try {
      return take(primary);
    } catch (error) {
      if (!hasCode(error, "OUT_OF_MEMORY")) throw error;
      return take(secondary);
    }
  });
}

/** Sends requests of up to `maxSmallBytes` to `small`, and the others to `large`. */
export function sizeRoutingAllocator(
  small: Allocator,
  large: Allocator,
  options: { maxSmallBytes: number },
): Allocator {
  const upstreams = [checkAllocator(small, "small"), checkAllocator(large, "large")];
  const maxSmallBytes = checkSize(
    knownOptions(options, ["maxSmallBytes"], "sizeRoutingAllocator()").maxSmallBytes,
    "maxSmallBytes",
  );
  return eitherOf("sizeRouting", upstreams, (take, byteLength) => take(byteLength <= maxSmallBytes ? small : large));
}
