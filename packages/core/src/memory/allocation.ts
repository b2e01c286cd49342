import type { DeviceContext } from "../device/context.ts";
import { HalyardError } from "../errors/error.ts";
import type { FailureMarks } from "../ordering/marks.ts";
import type { Queue } from "../ordering/queue.ts";
import { type ByteRange, type Resource, rangesOverlap } from "../ordering/work.ts";
import type { Storage } from "./storage.ts";

/** The memory of one buffer, tensor or image and all its views, from allocation to disposal. */
export class Allocation implements Resource {
  readonly context: DeviceContext;
  readonly byteLength: number;
  storage: Storage;
  /** The queue whose pending work came with the storage, until the first use shows whether that was the right guess. */
  inheritedFrom: Queue | undefined;
  marks: FailureMarks | undefined;
  mappings: Set<ByteRange> | undefined;
  disposed = false;
  /** Whether it is a user's own, and so part of `usedBytes`. Wrapped handles and core's staging buffers are not. */
  counted = false;
  label: string | undefined;
  stack: string | undefined;
  /** Its position in the device's list, or -1 once the storage has left it. */
  listIndex = -1;

  constructor(context: DeviceContext, byteLength: number, storage: Storage, inheritedFrom?: Queue) {
    this.context = context;
    this.byteLength = byteLength;
    this.storage = storage;
    this.inheritedFrom = inheritedFrom;
  }

  admit(range: ByteRange): void {
    if (this.mappings === undefined) return;
    for (const mapped of this.mappings) {
      if (!rangesOverlap(mapped, range)) continue;
      const bytes = `bytes ${mapped.byteOffset} to ${mapped.byteOffset + mapped.byteLength}`;
      const name = this.label === undefined ? "this memory" : JSON.stringify(this.label);
      throw new HalyardError("MAPPED", `${bytes} of ${name} are mapped; call unmap() first`);
    }
  }

  /** Without a queue, the user is foreign code, which nothing orders. */
  bind(queue?: Queue): void {
    if (this.inheritedFrom === undefined) return;
    const wrongGuess = this.inheritedFrom !== queue && this.storage.inUse;
    this.inheritedFrom = undefined;
    if (wrongGuess) this.context.memory.exchange(this, queue);
  }

  dispose(): void {
    this.context.memory.dispose(this);
  }
}
