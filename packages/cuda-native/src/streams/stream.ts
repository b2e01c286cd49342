import type { BufferRows, Launch, Outcome, StreamImpl } from "@halyard/core/plugin";
import type { Id } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";
import type { CudaKernel } from "../kernels/kernel.ts";
import type { CudaBlock, CudaBuffer } from "../memory/buffer.ts";
import { copy, copyRows, fill } from "./copies.ts";
import { CudaEvent } from "./event.ts";
import type { RingMemory } from "./staging.ts";
import { type Steps, SubmissionQueue } from "./submission-queue.ts";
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
  readonly #queue: SubmissionQueue;
  readonly #transfers: Transfers;

  constructor(context: Context, id: Id, ringMemory: RingMemory) {
    this.native = context.addon.handleOf(id);
    this.#queue = new SubmissionQueue(context, id);
    this.#transfers = new Transfers(this.#queue, ringMemory);
  }

  write(destination: CudaBlock, data: Uint8Array, options: { readonly stable: boolean }): Outcome {
    return this.#transfers.write(destination, data, options.stable);
  }

  read(source: CudaBlock, into: Uint8Array): Outcome {
    return this.#transfers.read(source, into);
  }

  copy(source: CudaBlock, destination: CudaBlock): Outcome {
    return this.#queue.submit("a copy", copy(this.#queue, source, destination));
  }

  copyRows(
    source: BufferRows<CudaTypes>,
    destination: BufferRows<CudaTypes>,
    size: { readonly rowBytes: number; readonly rows: number },
  ): Outcome {
    return this.#queue.submit("a copy", copyRows(this.#queue, source, destination, size.rowBytes, size.rows));
  }

  fill(destination: CudaBlock, pattern: Uint8Array): Outcome {
    return this.#queue.submit("a fill", fill(this.#queue, destination, pattern));
  }

  launch(kernel: CudaKernel, launch: Launch<CudaTypes>): Outcome {
    return this.#queue.submit(kernel.launching, this.#launch(kernel, launch));
  }

  replay(graph: Id): Outcome {
    return this.#queue.submit("launching a graph", this.#replay(graph));
  }

  external(submit: () => void): Outcome {
    return this.#queue.submit("foreign work", this.#external(submit));
  }

  record(options: { readonly timing: boolean }): CudaEvent {
    const event = new CudaEvent();
    const outcome = this.#queue.submit("recording an event", this.#record(event, options.timing));
    outcome?.catch((loss) => event.abandon(loss));
    return event;
  }

  waitFor(event: CudaEvent): void {
    // It fails only by losing the device, of which the context has told core.
    this.#queue.submit("waiting for an event", this.#waitFor(event))?.catch(() => {});
  }

  dispose(): void {
    this.#transfers.dispose();
    this.#queue.dispose();
  }

  *#launch(kernel: CudaKernel, launch: Launch<CudaTypes>): Steps {
    yield* this.#queue.reserveCall();
    kernel.launch(this.#queue.id, launch);
  }

  *#replay(graph: Id): Steps {
    yield* this.#queue.reserveCall();
    this.#queue.context.addon.replay(this.#queue.id, graph);
  }

  *#external(submit: () => void): Steps {
    const { context } = this.#queue;
    yield* this.#queue.reserveCall();
    context.addon.withContext(context.id, submit);
  }

  *#record(event: CudaEvent, timing: boolean): Steps {
    yield* this.#queue.reserveCall();
    event.attach(yield* this.#queue.fence(timing), this.#queue.reads);
  }

  /** An event that is disposed has completed, and one of a lost GPU has nothing left to wait for. */
  *#waitFor(event: CudaEvent): Steps {
    if (event.fence === undefined) yield event.recorded.catch(() => {});
    yield* this.#queue.reserveCall();
    const { fence } = event;
    if (fence === undefined) return;
    const { context, id } = this.#queue;
    try {
      if (fence.context.gpu === context.gpu) return context.addon.waitFor(id, fence.id);
    } catch (cause) {
      context.throwIfSticky(cause);
    }
    // The host waits where the driver refuses to, and for another GPU: if that one faulted, CUDA does not promise that
    // a wait on the device would end.
    yield fence.passed().catch(() => {});
  }
}
