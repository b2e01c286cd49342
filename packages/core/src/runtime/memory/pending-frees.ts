import { sizeClassOf } from "../allocators/size-class.ts";
import type { Queue } from "../ordering/queue.ts";
import type { Origin, Storage } from "./storage.ts";

/** A long loop may leave any number of blocks that fit no later request, and must still take linear time. */
const MAX_LOOKS = 64;

type ByQueue = Map<Queue, Set<Storage>>;

export interface StorageRequest<From extends Origin = Origin> {
  readonly origin: From;
  /** At least 1. */
  readonly byteLength: number;
  readonly alignment: number;
  /** The queue that will use it first, where that is known. */
  readonly queue: Queue | undefined;
}

/**
 * Blocks that were disposed with work pending. Each goes back to its allocator when that work is over. Until then, one
 * whose uses are all on one queue can serve a new allocation there, whose commands come after them anyway: that is
 * how a loop with no `await` runs in constant memory.
 */
export class PendingFrees {
  readonly #bySizeClass = new Map<number, ByQueue>();
  #count = 0;
  #onEmpty: (() => void) | undefined;

  add(storage: Storage): void {
    const queue = "fetch" in storage.origin ? storage.soleQueue() : undefined;
    const sizeClass = sizeClassOf(storage.block.byteLength);
    this.#count++;
    storage.onLastUse = () => {
      this.#remove(storage, sizeClass, queue);
      storage.origin.deallocate(storage.block);
      if (this.#count === 0) this.#onEmpty?.();
    };
    if (queue === undefined) return;
    const freeLists: ByQueue = this.#bySizeClass.get(sizeClass) ?? new Map();
    this.#bySizeClass.set(sizeClass, freeLists.set(queue, (freeLists.get(queue) ?? new Set()).add(storage)));
  }

  /** A block of the request's size class whose uses are on its queue, or on any queue if it names none. */
  take(request: StorageRequest): Storage | undefined {
    return this.#count === 0 ? undefined : this.#takeOfClass(sizeClassOf(request.byteLength), request);
  }

  /** As `take`, but of the smallest size that will do: for when there is no other memory. */
  takeAnySize(request: StorageRequest): Storage | undefined {
    for (const sizeClass of [...this.#bySizeClass.keys()].sort((a, b) => a - b)) {
      const storage = this.#takeOfClass(sizeClass, request);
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

  #takeOfClass(sizeClass: number, request: StorageRequest): Storage | undefined {
    const freeLists = this.#bySizeClass.get(sizeClass);
    if (freeLists === undefined) return undefined;
    const { origin, byteLength, alignment } = request;
    let looks = MAX_LOOKS;
    for (const queue of request.queue === undefined ? freeLists.keys() : [request.queue]) {
      for (const storage of freeLists.get(queue) ?? []) {
        if (storage.origin === origin && storage.block.byteLength >= byteLength && storage.alignment >= alignment) {
          this.#remove(storage, sizeClass, queue);
          return storage;
        }
        if (--looks === 0) return undefined;
      }
    }
    return undefined;
  }

  #remove(storage: Storage, sizeClass: number, queue: Queue | undefined): void {
    this.#count--;
    storage.onLastUse = undefined;
    if (queue === undefined) return;
    const freeLists = this.#bySizeClass.get(sizeClass);
    const freeList = freeLists?.get(queue);
    if (freeList?.delete(storage) && freeList.size === 0) freeLists?.delete(queue);
  }
}
