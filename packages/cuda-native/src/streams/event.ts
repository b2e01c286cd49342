import type { EventImpl } from "@halyard/core/plugin";
import { statusOf } from "../driver/addon.ts";
import type { Fence } from "./fence.ts";

/** A point in a stream's commands. While the stream has a backlog, the driver has yet to hear of it. */
export class CudaEvent implements EventImpl {
  /** Undefined until it is recorded, and once it is disposed. */
  fence: Fence | undefined;
  readonly recorded: Promise<Fence>;
  /** `SubmissionQueue.reads` when it was recorded: an earlier read is over only when the host has copied its bytes. */
  #reads: Promise<unknown> | undefined;
  #disposed = false;
  #resolve: (fence: Fence) => void = () => {};
  #reject: (loss: unknown) => void = () => {};

  constructor() {
    this.recorded = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  get native(): bigint | Promise<bigint> {
    const handleOf = ({ context, id }: Fence) => context.addon.handleOf(id);
    return this.fence === undefined ? this.recorded.then(handleOf) : handleOf(this.fence);
  }

  /** Takes the driver's event. */
  attach(fence: Fence, reads?: Promise<unknown>): this {
    this.fence = fence;
    this.#reads = reads;
    this.#resolve(fence);
    if (this.#disposed) this.dispose();
    return this;
  }

  /** It will never be recorded. */
  abandon(loss: unknown): void {
    this.recorded.catch(() => {});
    this.#reject(loss);
  }

  async completed(): Promise<void> {
    await (await this.recorded).passed();
    await this.#reads;
  }

  async elapsedSince(start: this): Promise<number | undefined> {
    if (this.fence === undefined || start.fence === undefined) return undefined;
    const { context, id } = this.fence;
    try {
      return context.addon.elapsedMilliseconds(start.fence.id, id);
    } catch (cause) {
      // An adopted event may have been made without timing.
      if (statusOf(cause) === "CUDA_ERROR_INVALID_HANDLE") return undefined;
      throw context.explain(cause, "reading the time between two events");
    }
  }

  dispose(): void {
    this.#disposed = true;
    this.fence?.destroy();
    this.fence = undefined;
  }
}
