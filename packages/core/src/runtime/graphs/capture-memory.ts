import type { Allocation } from "../memory/allocation.ts";
import type { StorageRequest } from "../memory/pending-frees.ts";
import type { Storage, Supplier } from "../memory/storage.ts";

/**
 * What is allocated while a stream is captured. The storage of what is also disposed meanwhile stays for the graph, and
 * serves later allocations of the capture, whose commands come after those of the earlier.
 */
export class CaptureMemory {
  /** The allocations that began and ended inside the capture. */
  readonly temporaries = new Set<Allocation>();
  /** Their storage, where no other allocation has it now. */
  readonly spare: Storage[] = [];
  readonly #made = new Set<Allocation>();
  readonly #everSpare = new Set<Storage>();

  /** The smallest spare storage that will do. */
  take({ origin, byteLength, alignment }: StorageRequest): Storage | undefined {
    let best: Storage | undefined;
    for (const storage of this.spare) {
      const size = storage.block.byteLength;
      const fits = storage.origin === origin && size >= byteLength && storage.alignment >= alignment;
      if (fits && size < (best?.block.byteLength ?? Infinity)) best = storage;
    }
    if (best !== undefined) this.spare.splice(this.spare.indexOf(best), 1);
    return best;
  }

  add(allocation: Allocation): void {
    this.#made.add(allocation);
  }

  /** Takes the storage of an allocation that has ended, if it began inside the capture. */
  keep(allocation: Allocation): boolean {
    if (!this.#made.delete(allocation)) return false;
    // Its storage is now the graph's, so a first use, in a replay, must not swap that for other storage.
    allocation.inherited = undefined;
    this.temporaries.add(allocation);
    this.spare.push(allocation.storage);
    this.#everSpare.add(allocation.storage);
    return true;
  }

  /** Gives an allocation storage of its own, if it has a temporary's. No command has run, so there is nothing to move. */
  setApart(allocation: Allocation): void {
    const { storage, byteLength } = allocation;
    if (!this.#made.has(allocation) || !this.#everSpare.has(storage)) return;
    allocation.storage = (storage.origin as Supplier).fetch(Math.max(byteLength, 1), storage.alignment);
    this.spare.push(storage);
  }

  /** At the capture's end. What outlives it must not be overwritten by the temporaries of each replay. */
  setSurvivorsApart(): void {
    for (const allocation of this.#made) this.setApart(allocation);
  }
}
