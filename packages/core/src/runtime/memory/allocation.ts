import { HalyardError } from "../../base/error.ts";
import type { DeviceContext } from "../device/context.ts";
import type { FailureMarks } from "../ordering/marks.ts";
import type { Queue } from "../ordering/queue.ts";
import { type ByteRange, type Resource, rangesOverlap } from "../ordering/work.ts";
import type { Storage } from "./storage.ts";

/** The memory of one buffer, tensor or image and all its views, from allocation to disposal. */
export class Allocation implements Resource {
  readonly context: DeviceContext;
  readonly byteLength: number;
  storage: Storage;
  /**
   * Set where the storage came with pending work on `queue`, until the first use shows whether that was the right
   * guess. It is `named` if the user gave that queue's stream.
   */
  inherited: { readonly queue: Queue | undefined; readonly named: boolean } | undefined;
  marks: FailureMarks | undefined;
  mappings: Set<ByteRange> | undefined;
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

  admit(range: ByteRange): void {
    if (this.mappings === undefined) return;
    for (const mapped of this.mappings) {
      if (!rangesOverlap(mapped, range)) continue;
      const bytes = `bytes ${mapped.byteOffset} to ${mapped.byteOffset + mapped.byteLength}`;
      const name = this.label === undefined ? "this memory" : JSON.stringify(this.label);
      throw new HalyardError("MAPPED", `${bytes} of ${name} are mapped; call unmap() first`);
    }
  }

  /** Without a queue, the user is the host. */
  bind(queue?: Queue): void {
    if (this.inherited === undefined) return;
    if (this.inherited.queue !== queue && this.storage.inUse) this.context.memory.exchange(this, queue);
    this.inherited = undefined;
  }

  /** Before the handle goes to foreign code, which nothing orders unless the user has said on which stream it runs. */
  expose(): void {
    this.bind(this.inherited?.named ? this.inherited.queue : undefined);
  }

  dispose(): void {
    this.context.memory.dispose(this);
  }
}
