import type { Allocator, Block, MemoryKind } from "../../contract/memory.ts";
import { Hazards } from "../ordering/hazards.ts";

/** Where storage comes from and goes back to. Storage of one origin can stand in for other storage of it. */
export interface Origin {
  /** None for native images and wrapped handles. */
  readonly allocator: Allocator | undefined;
  deallocate(block: Block): void;
}

/** An origin that can be asked for more, as all but a wrapped handle can. */
export interface Supplier extends Origin {
  fetch(byteLength: number, alignment: number): Storage;
}

/** A block with the commands that use it. It outlives its allocation while they run, and may pass to another. */
export class Storage extends Hazards {
  readonly block: Block;
  readonly origin: Origin;
  readonly memory: MemoryKind;
  readonly alignment: number;
  /** Set while no allocation has it, and called when its last use is over. */
  onLastUse: (() => void) | undefined;

  constructor(block: Block, origin: Origin, memory: MemoryKind, alignment: number) {
    super();
    this.block = block;
    this.origin = origin;
    this.memory = memory;
    this.alignment = alignment;
  }

  protected override onIdle(): void {
    this.onLastUse?.();
  }
}
