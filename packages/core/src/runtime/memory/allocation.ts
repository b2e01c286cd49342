import { HalyardError } from "../../base/error.ts";
import { type ByteRange, findOverlapping } from "../../base/ranges.ts";
import type { DeviceContext } from "../device/context.ts";
import type { FailureMarks } from "../ordering/marks.ts";
import type { Queue } from "../ordering/queue.ts";
import type { Storage } from "./storage.ts";

/** The memory of one buffer, tensor or image and all its views, from allocation to disposal. */
export class Allocation {
  readonly context: DeviceContext;
  readonly byteLength: number;
  storage: Storage;
  /**
   * Set where the storage came with pending work on `queue`, until the first use shows whether that was the right
   * guess. It is `named` if the user gave that queue's stream.
   */
  inherited: { readonly queue: Queue | undefined; readonly named: boolean } | undefined;
  /** Where failed commands left it without valid contents. */
  marks: FailureMarks | undefined;
  /** The ranges that are mapped, in order. An empty one is not among them. */
  mappings: ByteRange[] | undefined;
  /** Whether the user can see it without a read or a map, which would heed the marks. */
  isForeign = false;
  disposed = false;
  /** Whether it is a user's own, and so part of `usedBytes`. Wrapped handles and core's staging buffers are not. */
  counted = false;
  label: string | undefined;
  stack: string | undefined;
  /** Its position in the device's list, or -1 once the storage has left it. */
  listIndex = -1;

  constructor(context: DeviceContext, byteLength: number, storage: Storage) {
    this.context = context;
    this.byteLength = byteLength;
    this.storage = storage;
  }

  /** Throws if no command may touch the range now. */
  admit(range: ByteRange): void {
    if (this.mappings === undefined) return;
    const [first, end] = findOverlapping(this.mappings, range);
    if (first === end) return;
    const { byteOffset, byteLength } = this.mappings[first] as ByteRange;
    const name = this.label === undefined ? "this memory" : JSON.stringify(this.label);
    throw new HalyardError(
      "MAPPED",
      `bytes ${byteOffset} to ${byteOffset + byteLength} of ${name} are mapped; call unmap() first`,
    );
  }

  /** Takes a range that `admit` has let through. */
  addMapping(range: ByteRange): void {
    if (range.byteLength === 0) return;
    this.mappings ??= [];
    this.mappings.splice(findOverlapping(this.mappings, range)[0], 0, range);
  }

  /** False where it is mapped no more, as after the device has closed. */
  removeMapping(range: ByteRange): boolean {
    const [position] = findOverlapping(this.mappings ?? [], range);
    if (this.mappings?.[position] !== range) return false;
    this.mappings.splice(position, 1);
    if (this.mappings.length === 0) this.mappings = undefined;
    return true;
  }

  /** Says who is about to use it: a queue, or without one the host. `storage` may change here, and never afterwards. */
  bind(queue?: Queue): void {
    if (this.inherited === undefined) return;
    if (this.inherited.queue !== queue && this.storage.inUse) this.context.memory.exchange(this, queue);
    this.inherited = undefined;
  }

  /** Before the handle goes to foreign code, which nothing orders unless the user has said on which stream it runs. */
  expose(): void {
    this.context.memory.capture?.setApart(this);
    this.bind(this.inherited?.named ? this.inherited.queue : undefined);
  }

  dispose(): void {
    this.context.memory.dispose(this);
  }
}
