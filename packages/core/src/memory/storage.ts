import type { Allocator, Block, MemoryKind } from "../contract/memory.ts";
import { Hazards } from "../ordering/hazards.ts";

/** Where a block goes back to: its allocator, or whatever stands for one. */
export type BlockSource = Pick<Allocator, "deallocate">;

/** A block with the commands that use it. It outlives its allocation while they run, and may pass to another. */
export class Storage extends Hazards {
  readonly block: Block;
  readonly source: BlockSource;
  /** None for a wrapped handle or a native image. */
  readonly allocator: Allocator | undefined;
  readonly memory: MemoryKind;
  /** Set while no allocation has it, and called when its last use is over. */
  onRested: (() => void) | undefined;

  constructor(block: Block, source: BlockSource, allocator: Allocator | undefined, memory: MemoryKind) {
    super();
    this.block = block;
    this.source = source;
    this.allocator = allocator;
    this.memory = memory;
  }

  protected override onIdle(): void {
    this.onRested?.();
  }
}
