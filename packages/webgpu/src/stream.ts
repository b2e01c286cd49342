import type { Block, BufferRows, ImageCorner, Launch, StreamImpl } from "@halyard/core/plugin";
import { WebGpuEvent } from "./event.ts";
import type { WebGpuKernel } from "./kernel/kernel.ts";
import { rangeOf, type WebGpuBuffer } from "./memory/buffer.ts";
import type { WebGpuImage } from "./memory/image.ts";
import type { Clock } from "./queue/clock.ts";
import type { Queue } from "./queue/queue.ts";
import { copyBytes, fillBytes } from "./transfer/bytes.ts";
import { copyPixels } from "./transfer/pixels.ts";
import { MAX_STAGED_BYTES, writeBytes } from "./transfer/write.ts";

/** This backend's classes. */
export interface WebGpuTypes {
  buffer: WebGpuBuffer;
  image: WebGpuImage;
  event: WebGpuEvent;
  kernel: WebGpuKernel;
}

type Bytes = Block<WebGpuBuffer>;
type Pixels = ImageCorner<WebGpuTypes> | BufferRows<WebGpuTypes>;

/** Every stream of a device feeds its one queue, in the order in which core submits. So one object serves them all. */
export class WebGpuStream implements StreamImpl<WebGpuTypes> {
  readonly native: GPUQueue;
  readonly #queue: Queue;
  readonly #clock: Clock | undefined;

  constructor(native: GPUQueue, queue: Queue, clock: Clock | undefined) {
    this.native = native;
    this.#queue = queue;
    this.#clock = clock;
  }

  write(destination: Bytes, data: Uint8Array, { stable }: { stable: boolean }): Promise<void> {
    // Small data is cheaper to copy than to submit. Large data is handed over before the caller can change it.
    const small = data.length <= MAX_STAGED_BYTES;
    const kept = small && !stable ? new Uint8Array(data) : data;
    const outcome = this.#queue.add([destination.handle.resource], (encoder) => {
      writeBytes(encoder, rangeOf(destination), kept);
    });
    if (!small) this.#queue.flush();
    return outcome;
  }

  read(source: Bytes, into: Uint8Array): Promise<void> {
    return this.#queue.add([source.handle.resource], (encoder, readback) =>
      readback.add(encoder, rangeOf(source), into),
    );
  }

  copy(source: Bytes, destination: Bytes): Promise<void> {
    return this.#queue.add([source.handle.resource, destination.handle.resource], (encoder) => {
      copyBytes(encoder, rangeOf(source), rangeOf(destination));
    });
  }

  fill(destination: Bytes, pattern: Uint8Array): Promise<void> {
    return this.#queue.add([destination.handle.resource], (encoder) =>
      fillBytes(encoder, rangeOf(destination), pattern),
    );
  }

  copyImage(source: Pixels, destination: Pixels, size: { width: number; height: number }): Promise<void> {
    const resourceOf = (side: Pixels, usage: "COPY_SRC" | "COPY_DST") =>
      "image" in side ? side.image.resourceFor(usage) : side.block.handle.resource;
    const locate = (side: Pixels) =>
      "image" in side
        ? { texture: side.image.native, origin: [side.x, side.y] as const }
        : { ...rangeOf(side.block), rowPitch: side.rowPitch };
    return this.#queue.add([resourceOf(source, "COPY_SRC"), resourceOf(destination, "COPY_DST")], (encoder) => {
      copyPixels(encoder, locate(source), locate(destination), size);
    });
  }

  launch(kernel: WebGpuKernel, launch: Launch<WebGpuTypes>): Promise<void> {
    return this.#queue.add(kernel.resourcesOf(launch), (encoder) => kernel.encode(encoder, launch));
  }

  external(submit: () => void): Promise<void> {
    // In a batch of its own, its errors are caught like any command's, and fail no other.
    this.#queue.flush();
    const outcome = this.#queue.add([], () => submit());
    this.#queue.flush();
    return outcome;
  }

  record({ timing }: { timing: boolean }): WebGpuEvent {
    const nanoseconds = timing ? this.#clock?.read() : undefined;
    return new WebGpuEvent({ queue: this.native, done: this.#queue.flush() }, nanoseconds);
  }

  /** The event is earlier in the same queue. */
  waitFor(): void {}

  dispose(): void {}
}
