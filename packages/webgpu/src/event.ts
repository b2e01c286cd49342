import { HalyardError } from "@halyard/core";
import type { EventImpl } from "@halyard/core/plugin";

/** WebGPU has no event object. What stands for one is a queue, and a promise like its `onSubmittedWorkDone()`. */
interface QueuePoint {
  readonly queue: GPUQueue;
  readonly done: Promise<void>;
}

/** A point in the device's queue. */
export class WebGpuEvent implements EventImpl {
  readonly native: QueuePoint;
  readonly #nanoseconds: Promise<bigint | undefined> | undefined;

  constructor(native: QueuePoint, nanoseconds?: Promise<bigint | undefined>) {
    this.native = native;
    this.#nanoseconds = nanoseconds;
  }

  completed(): Promise<void> {
    return this.native.done;
  }

  async elapsedSince(start: this): Promise<number | undefined> {
    const [from, to] = await Promise.all([start.#nanoseconds, this.#nanoseconds]);
    // A GPU may reset its counter, and the host's clock is then the better answer.
    return from === undefined || to === undefined || to < from ? undefined : Number(to - from) / 1e6;
  }
}

/** Checks the caller's point, which must be in `ownQueue`: only there is later work sure to wait for it. */
export function borrowEvent(native: unknown, ownQueue: GPUQueue): WebGpuEvent {
  const { queue, done }: Partial<QueuePoint> = Object(native);
  if (queue === ownQueue && done instanceof Promise) return new WebGpuEvent(native as QueuePoint);
  throw new HalyardError(
    "INVALID_ARGUMENT",
    "on webgpu, wrapEvent takes { queue, done: queue.onSubmittedWorkDone() } for the device's own GPUQueue",
  );
}
