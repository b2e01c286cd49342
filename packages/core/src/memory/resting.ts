import { sizeClassOf } from "../allocators/size-class.ts";
import type { Allocator } from "../contract/memory.ts";
import type { Queue } from "../ordering/queue.ts";
import type { Storage } from "./storage.ts";

type Shelves = Map<Queue, Set<Storage>>;

/**
 * Blocks that were disposed with work pending. Each goes back to its allocator when that work is over. Until then, one
 * whose uses are all on one queue can serve a new allocation there, whose commands come after them anyway: that is
 * how a loop with no `await` runs in constant memory.
 */
export class RestingBlocks {
  readonly #bySizeClass = new Map<number, Shelves>();
  #count = 0;
  #onEmpty: (() => void) | undefined;

  add(storage: Storage): void {
    const queue = storage.allocator === undefined ? undefined : storage.soleQueue();
    const sizeClass = sizeClassOf(storage.block.byteLength);
    this.#count++;
    storage.onRested = () => {
      this.#remove(storage, sizeClass, queue);
      storage.source.deallocate(storage.block);
      if (this.#count === 0) this.#onEmpty?.();
    };
    if (queue === undefined) return;
    const shelves: Shelves = this.#bySizeClass.get(sizeClass) ?? new Map();
    this.#bySizeClass.set(sizeClass, shelves.set(queue, (shelves.get(queue) ?? new Set()).add(storage)));
  }

  /** A block of the request's size class that rests on `queue`, or on any queue if none is named. */
  take(allocator: Allocator, byteLength: number, queue: Queue | undefined): Storage | undefined {
    return this.#count === 0 ? undefined : this.#takeOfClass(sizeClassOf(byteLength), allocator, byteLength, queue);
  }

  /** As `take`, but of the smallest size that will do: for when there is no other memory. */
  takeAnySize(allocator: Allocator, byteLength: number, queue: Queue | undefined): Storage | undefined {
    for (const sizeClass of [...this.#bySizeClass.keys()].sort((a, b) => a - b)) {
      const storage = this.#takeOfClass(sizeClass, allocator, byteLength, queue);
      if (storage !== undefined) return storage;
    }
    return undefined;
  }

  whenEmpty(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#count === 0) resolve();
      else this.#onEmpty = resolve;
    });
  }

  #takeOfClass(sizeClass: number, allocator: Allocator, byteLength: number, wanted?: Queue): Storage | undefined {
    const shelves = this.#bySizeClass.get(sizeClass);
    if (shelves === undefined) return undefined;
    for (const queue of wanted === undefined ? shelves.keys() : [wanted]) {
      for (const storage of shelves.get(queue) ?? []) {
        if (storage.allocator !== allocator || storage.block.byteLength < byteLength) continue;
        this.#remove(storage, sizeClass, queue);
        return storage;
      }
    }
    return undefined;
  }

  #remove(storage: Storage, sizeClass: number, queue: Queue | undefined): void {
    this.#count--;
    storage.onRested = undefined;
    if (queue === undefined) return;
    const shelves = this.#bySizeClass.get(sizeClass);
    const shelf = shelves?.get(queue);
    if (shelf?.delete(storage) && shelf.size === 0) shelves?.delete(queue);
  }
}
