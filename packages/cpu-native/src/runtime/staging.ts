// Stand-ins for the blocks of one command that threads cannot use in place.

import type { Addon } from "./addon.ts";
import { type NativeBlock, OwnBuffer } from "./buffers.ts";

/** How a command uses one block. */
export interface Use {
  readonly elementBytes: number;
  readonly writable: boolean;
}

/** Whether threads can use the block where it lies. */
export function isUsable({ handle }: NativeBlock, { elementBytes }: Use): boolean {
  return handle.idFor(elementBytes) !== undefined;
}

interface StandIn {
  readonly original: NativeBlock;
  readonly copy: OwnBuffer;
  isWritten: boolean;
}

const bytesOf = ({ handle, byteOffset, byteLength }: NativeBlock) => handle.hostView(byteOffset, byteLength);

export class Staging {
  readonly #addon: Addon;
  readonly #standIns: StandIn[] = [];

  constructor(addon: Addon) {
    this.#addon = addon;
  }

  /** A block that is passed twice has one copy, so that what is stored through one name is loaded through the other. */
  standIn(block: NativeBlock, use: Use): NativeBlock {
    if (isUsable(block, use)) return block;
    const isSame = ({ original }: StandIn) =>
      (["handle", "byteOffset", "byteLength"] as const).every((field) => original[field] === block[field]);
    let standIn = this.#standIns.find(isSame);
    if (standIn === undefined) {
      standIn = { original: block, copy: new OwnBuffer(this.#addon, Math.max(block.byteLength, 1)), isWritten: false };
      this.#standIns.push(standIn);
    }
    standIn.isWritten ||= use.writable;
    return { handle: standIn.copy, byteOffset: 0, byteLength: block.byteLength };
  }

  /** Outputs are copied in too, since a command may read them or leave bytes as they are. */
  copyIn(): void {
    for (const { original, copy } of this.#standIns) {
      if (original.byteLength > 0) this.#addon.copyIn(copy.id, 0, bytesOf(original));
    }
  }

  copyOut(): void {
    for (const { original, copy, isWritten } of this.#standIns) {
      if (isWritten && original.byteLength > 0) this.#addon.copyOut(copy.id, 0, bytesOf(original));
    }
  }

  free(): void {
    for (const { copy } of this.#standIns) copy.free();
  }
}
