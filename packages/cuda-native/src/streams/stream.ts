import type { BufferRows, Launch, Outcome, StreamImpl } from "@halyard/core/plugin";
import type { Id } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";
import type { CudaKernel } from "../kernels/kernel.ts";
import type { CudaBlock, CudaBuffer } from "../memory/buffer.ts";
import { copy, copyRows, fill } from "./copies.ts";
import { CudaEvent } from "./event.ts";
import { Feed, type Steps } from "./feed.ts";
import type { RingMemory } from "./staging.ts";
import { Transfers } from "./transfers.ts";

/** This backend's classes. Images are pitched buffers, which core lays out. */
export interface CudaTypes {
  buffer: CudaBuffer;
  image: never;
  event: CudaEvent;
  kernel: CudaKernel;
}

/** A CUstream, our own or the caller's. */
export class CudaStream implements StreamImpl<CudaTypes> {
  readonly native: bigint;
  readonly #feed: Feed;
  readonly #transfers: Transfers;

  constructor(context: Context, id: Id, ringMemory: RingMemory) {
    this.native = context.addon.handleOf(id);
    this.#feed = new Feed(context, id);
    this.#transfers = new Transfers(this.#feed, ringMemory);
  }

  write(destination: CudaBlock, data: Uint8Array, options: { readonly stable: boolean }): Outcome {
    return this.#transfers.write(destination, data, options.stable);
  }

  read(source: CudaBlock, into: Uint8Array): Outcome {
    return this.#transfers.read(source, into);
  }

  copy(source: CudaBlock, destination: CudaBlock): Outcome {
    return this.#feed.run("a copy", copy(this.#feed, source, destination));
  }

  copyRows(
    source: BufferRows<CudaTypes>,
    destination: BufferRows<CudaTypes>,
    size: { readonly rowBytes: number; readonly rows: number },
  ): Outcome {
    return this.#feed.run("a copy", copyRows(this.#feed, source, destination, size.rowBytes, size.rows));
  }

  fill(destination: CudaBlock, pattern: Uint8Array): Outcome {
    return this.#feed.run("a fill", fill(this.#feed, destination, pattern));
  }

  launch(kernel: CudaKernel, launch: Launch<CudaTypes>): Outcome {
    return this.#feed.run(kernel.launching, this.#launch(kernel, launch));
  }

  external(submit: () => void): Outcome {
    return this.#feed.run("foreign work", this.#external(submit));
  }

  record(options: { readonly timing: boolean }): CudaEvent {
    const event = new CudaEvent();
    const outcome = this.#feed.run("recording an event", this.#record(event, options.timing));
    outcome?.catch((cause) => event.abandon(this.#feed.context.lose(cause)));
    return event;
  }

  waitFor(event: CudaEvent): void {
    const outcome = this.#feed.run("waiting for an event", this.#waitFor(event));
    outcome?.catch((cause) => this.#feed.context.lose(cause));
  }

  dispose(): void {
    this.#transfers.dispose();
    this.#feed.dispose();
  }

  *#launch(kernel: CudaKernel, launch: Launch<CudaTypes>): Steps {
    yield* this.#feed.room();
    kernel.launch(this.#feed.id, launch);
  }

  *#external(submit: () => void): Steps {
    const { context } = this.#feed;
    yield* this.#feed.room();
    context.addon.withContext(context.id, submit);
  }

  *#record(event: CudaEvent, timing: boolean): Steps {
    yield* this.#feed.room();
    event.attach(this.#feed.mark(timing), this.#feed.reads);
  }

  /** An event that is disposed has completed, and one of a lost GPU has nothing left to wait for. */
  *#waitFor(event: CudaEvent): Steps {
    if (event.marker === undefined) yield event.recorded.catch(() => {});
    yield* this.#feed.room();
    const { marker } = event;
    if (marker === undefined) return;
    const { context, id } = this.#feed;
    // CUDA does not promise that a wait on the device ends if the other GPU faults, so such a wait is the host's.
    if (marker.context.gpu === context.gpu) context.addon.waitFor(id, marker.id);
    else yield marker.passed().catch(() => {});
  }
}
