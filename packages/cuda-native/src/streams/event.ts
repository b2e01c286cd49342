import type { EventImpl } from "@halyard/core/plugin";
import { type Id, statusOf } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";

/** What the events of one stream share, so that one thread waits for them all. */
export interface Timeline {
  recorded: number;
  /** The last event, in the stream's order, that anyone has waited for. */
  awaited?: { readonly position: number; readonly over: Promise<void> };
}

/** An event that the driver has recorded. */
export class Marker {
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

  /** Whether the stream is past it, asking the driver if need be. */
  poll(): boolean {
    this.#passed ||= this.context.addon.query(this.id);
    return this.#passed;
  }

  /** Resolves when the stream is past it, and rejects only with DEVICE_LOST. */
  passed(): Promise<void> {
    if (this.#waiting !== undefined) return this.#waiting;
    const { awaited } = this.#timeline;
    const isLatest = awaited === undefined || awaited.position < this.#position;
    this.#waiting = this.#wait(isLatest ? awaited?.over : undefined);
    if (isLatest) this.#timeline.awaited = { position: this.#position, over: this.#waiting };
    return this.#waiting;
  }

  /** A wait that has begun still ends properly. */
  destroy(): void {
    if (this.#passed || this.#waiting === undefined) this.context.addon.destroy(this.id);
    else this.context.destroyAfter(this.#waiting, this.id);
  }

  async #wait(earlier: Promise<void> | undefined): Promise<void> {
    await earlier;
    try {
      if (!this.poll()) await this.context.addon.synchronize(this.id);
      this.#passed = true;
    } catch (cause) {
      throw this.context.lose(cause);
    }
  }
}

/** A point in a stream's commands. While the stream has a backlog, the driver has yet to hear of it. */
export class CudaEvent implements EventImpl {
  /** Undefined until it is recorded, and once it is disposed. */
  marker: Marker | undefined;
  readonly recorded: Promise<Marker>;
  /** The host's part of the reads before it. */
  #reads: Promise<unknown> | undefined;
  #disposed = false;
  #resolve: (marker: Marker) => void = () => {};
  #reject: (loss: unknown) => void = () => {};

  constructor() {
    this.recorded = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  get native(): bigint | Promise<bigint> {
    const handleOf = ({ context, id }: Marker) => context.addon.handleOf(id);
    return this.marker === undefined ? this.recorded.then(handleOf) : handleOf(this.marker);
  }

  /** Takes the driver's event. */
  attach(marker: Marker, reads?: Promise<unknown>): this {
    this.marker = marker;
    this.#reads = reads;
    this.#resolve(marker);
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
    if (this.marker === undefined || start.marker === undefined) return undefined;
    const { context, id } = this.marker;
    try {
      return context.addon.elapsedMilliseconds(start.marker.id, id);
    } catch (cause) {
      // An adopted event may have been made without timing.
      if (statusOf(cause) === "CUDA_ERROR_INVALID_HANDLE") return undefined;
      throw context.explain(cause, "reading the time between two events");
    }
  }

  dispose(): void {
    this.#disposed = true;
    this.marker?.destroy();
    this.marker = undefined;
  }
}
