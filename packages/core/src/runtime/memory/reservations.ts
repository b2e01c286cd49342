// The bottom of every allocator stack: what a device holds from its backend.

import { checkMethods } from "../../base/checks.ts";
import { HalyardError, toHalyardError } from "../../base/error.ts";
import type { Allocator, Block, BufferImpl, MemoryKind } from "../../contract/memory.ts";
import type { DeviceImpl } from "../../contract/platform.ts";

export class Reservations {
  readonly limit: number;
  bytes = 0;
  readonly #impl: DeviceImpl;
  readonly #held = new Map<BufferImpl, { readonly block: Block; readonly memory: MemoryKind }>();

  constructor(impl: DeviceImpl, limit: number) {
    this.#impl = impl;
    this.limit = limit;
  }

  /** Counts a new buffer or image of the backend against the limit. */
  reserve(byteLength: number, memory: MemoryKind, create: () => BufferImpl): Block {
    if (this.bytes + byteLength > this.limit) {
      throw new HalyardError("OUT_OF_MEMORY", `the memoryLimit is ${this.limit} bytes`);
    }
    try {
      const block = { handle: create(), byteOffset: 0, byteLength };
      checkMethods(block.handle, ["free"], "what the backend allocated");
      this.#held.set(block.handle, { block, memory });
      this.bytes += byteLength;
      return block;
    } catch (thrown) {
      throw toHalyardError(thrown, "OUT_OF_MEMORY", "the backend refused");
    }
  }

  deallocate(block: Block): void {
    if (this.#held.get(block.handle)?.block !== block) return;
    this.#held.delete(block.handle);
    this.bytes -= block.byteLength;
    block.handle.free();
  }

  /** Undefined for a block that does not lie in this device's memory. */
  kindOf({ handle, byteOffset, byteLength }: Block): MemoryKind | undefined {
    const held = this.#held.get(handle);
    return held && byteOffset >= 0 && byteOffset + byteLength <= held.block.byteLength ? held.memory : undefined;
  }

  allocatorOf(memory: MemoryKind): Allocator {
    const { maxBufferBytes } = this.#impl.description.limits;
    return {
      name: memory,
      allocate: (byteLength, alignment) => {
        if (byteLength > maxBufferBytes) {
          throw new HalyardError("OUT_OF_MEMORY", `one allocation holds at most ${maxBufferBytes} bytes`);
        }
        return this.reserve(byteLength, memory, () => this.#impl.allocate({ byteLength, alignment, memory }));
      },
      deallocate: (block) => this.deallocate(block),
      owns: (block) => this.#held.get(block.handle)?.block === block,
      trim() {},
    };
  }

  /** Frees even what a user's allocator never gave back. */
  freeAll(): void {
    for (const { block } of this.#held.values()) this.deallocate(block);
  }
}
