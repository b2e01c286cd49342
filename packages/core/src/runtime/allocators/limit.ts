import { checkSize } from "../../base/checks.ts";
import { HalyardError } from "../../base/error.ts";
import { knownOptions } from "../../base/slips.ts";
import type { Allocator, Block } from "../../contract/memory.ts";
import { checkAllocator } from "./checks.ts";

/** Throws OUT_OF_MEMORY rather than have more than `maxBytes` out at once. It counts the bytes that were asked for. */
export function limitAllocator(upstream: Allocator, options: { maxBytes: number }): Allocator {
  const name = `limit(${checkAllocator(upstream, "upstream").name})`;
  const maxBytes = checkSize(knownOptions(options, ["maxBytes"], "limitAllocator()").maxBytes, "maxBytes");
  const charges = new Map<Block, number>();
  let usedBytes = 0;
  return {
    name,
    allocate(byteLength, alignment) {
      if (usedBytes + byteLength > maxBytes) {
        throw new HalyardError("OUT_OF_MEMORY", `${name} has ${maxBytes - usedBytes} of its ${maxBytes} bytes left`);
      }
      const block = upstream.allocate(byteLength, alignment);
      charges.set(block, byteLength);
      usedBytes += byteLength;
      return block;
    },
    deallocate(block) {
      usedBytes -= charges.get(block) ?? 0;
      if (charges.delete(block)) upstream.deallocate(block);
    },
    owns: (block) => charges.has(block),
    trim: () => upstream.trim(),
  };
}
