// The three ways in which a device gets storage.

import { HalyardError } from "../../base/error.ts";
import type { Allocator, Block, BufferImpl, MemoryKind } from "../../contract/memory.ts";
import type { DeviceContext } from "../device/context.ts";
import type { Reservations } from "./reservations.ts";
import { Storage, type Supplier } from "./storage.ts";

/** One of core's own caches. */
export class CacheSupplier implements Supplier {
  readonly allocator: Allocator;
  readonly #memory: MemoryKind;

  constructor(allocator: Allocator, memory: MemoryKind) {
    this.allocator = allocator;
    this.#memory = memory;
  }

  fetch(byteLength: number, alignment: number): Storage {
    return new Storage(this.allocator.allocate(byteLength, alignment), this, this.#memory, alignment);
  }

  deallocate(block: Block): void {
    this.allocator.deallocate(block);
  }
}

/** A user's allocator, which is not trusted: a wrong block would corrupt memory, and a throw would stop a queue. */
export class CustomSupplier implements Supplier {
  readonly allocator: Allocator;
  /** How many blocks are out. */
  blocks = 0;
  readonly #context: DeviceContext;
  readonly #reservations: Reservations;

  constructor(allocator: Allocator, context: DeviceContext, reservations: Reservations) {
    this.allocator = allocator;
    this.#context = context;
    this.#reservations = reservations;
  }

  fetch(byteLength: number, alignment: number): Storage {
    const block = this.allocator.allocate(byteLength, alignment);
    this.blocks++;
    const fits = block?.byteLength >= byteLength && block.byteOffset % alignment === 0;
    const memory = fits ? this.#reservations.kindOf(block) : undefined;
    if (memory !== undefined) return new Storage(block, this, memory, alignment);
    this.deallocate(block);
    throw new HalyardError(
      "INVALID_ARGUMENT",
      `the allocator ${this.allocator.name} gave no block of ${byteLength} bytes, aligned to ${alignment}, in the ` +
        `memory of this ${this.#context.name} device; build it on device.allocator`,
    );
  }

  deallocate(block: Block): void {
    this.blocks--;
    this.#context.guard(`the allocator ${this.allocator.name}`, () => this.allocator.deallocate(block));
  }
}

/** Native images of one size and format. It calls `onUnused` when the last of them has gone. */
export class ImageSupplier implements Supplier {
  readonly allocator = undefined;
  readonly #reservations: Reservations;
  readonly #create: () => BufferImpl;
  readonly #onUnused: () => void;
  #images = 0;

  constructor(reservations: Reservations, create: () => BufferImpl, onUnused: () => void) {
    this.#reservations = reservations;
    this.#create = create;
    this.#onUnused = onUnused;
  }

  fetch(byteLength: number, alignment: number): Storage {
    const block = this.#reservations.reserve(byteLength, "device", this.#create);
    this.#images++;
    return new Storage(block, this, "device", alignment);
  }

  deallocate(block: Block): void {
    this.#reservations.deallocate(block);
    if (--this.#images === 0) this.#onUnused();
  }
}
