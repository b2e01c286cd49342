import type { Id } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";

/**
 * What the fences of one stream share. Waiting for an event takes a thread, and a stream passes its events in order.
 * So each wait starts when the one before it has ended, and one thread serves them all.
 */
export interface Timeline {
  /** How many fences the stream has had. */
  recorded: number;
  /** The last fence, in the stream's order, that anyone has waited for. */
  awaited?: { readonly position: number; readonly passed: Promise<void> };
}

/** A CUevent that has been recorded, by which the host learns how far a stream has got. */
export class Fence {
  readonly context: Context;
  readonly id: Id;
  readonly #timeline: Timeline;
  readonly #position: number;
  #passed = false;
  #waiting: Promise<void> | undefined;

  constructor(context: Context, id: Id, timeline: Timeline = { recorded: 0 }) {
    this.context = context;
    this.id = id;
    this.#timeline = timeline;
    this.#position = ++timeline.recorded;
  }

  /** Whether the stream is known to be past it, asking the driver if need be. */
  poll(): boolean {
    try {
      this.#passed ||= this.context.addon.query(this.id);
    } catch (cause) {
      // After any other refusal the caller falls back on `passed`, which asks again.
      this.context.throwIfSticky(cause);
    }
    return this.#passed;
  }

  /** Resolves when the stream is past it, and rejects only with DEVICE_LOST. */
  passed(): Promise<void> {
    if (this.#waiting !== undefined) return this.#waiting;
    const { awaited } = this.#timeline;
    const isLatest = awaited === undefined || awaited.position < this.#position;
    this.#waiting = this.#wait(isLatest ? awaited?.passed : undefined);
    if (isLatest) this.#timeline.awaited = { position: this.#position, passed: this.#waiting };
    return this.#waiting;
  }

  /** The event stays until a wait that has begun is over. */
  destroy(): void {
    if (this.#passed || this.#waiting === undefined) this.context.addon.destroy(this.id);
    else this.context.destroyAfter(this.#waiting, this.id);
  }

  async #wait(earlier: Promise<void> | undefined): Promise<void> {
    const { addon } = this.context;
    await earlier;
    await this.context.retry(() => this.#passed || addon.query(this.id) || addon.synchronize(this.id));
    this.#passed = true;
  }
}
