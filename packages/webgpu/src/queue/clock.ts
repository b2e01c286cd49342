import { BufferUsage } from "../flags.ts";
import type { Queue } from "./queue.ts";

/** Reads the device's clock through a timestamp query. */
export class Clock {
  readonly #queue: Queue;
  #query: { set: GPUQuerySet; result: GPUBuffer } | undefined;

  constructor(queue: Queue) {
    this.#queue = queue;
  }

  /** Nanoseconds at this point of the queue, or undefined where the device gave none. */
  async read(): Promise<bigint | undefined> {
    const time = new BigUint64Array(1);
    const outcome = this.#queue.add([], (encoder, readback) => {
      const { device } = encoder;
      this.#query ??= {
        set: device.createQuerySet({ type: "timestamp", count: 1 }),
        result: device.createBuffer({ size: 8, usage: BufferUsage.QUERY_RESOLVE | BufferUsage.COPY_SRC }),
      };
      const { set, result } = this.#query;
      encoder.stamp({ querySet: set, endOfPassWriteIndex: 0 });
      encoder.commands.resolveQuerySet(set, 0, 1, result, 0);
      readback.add(encoder, { buffer: result, byteOffset: 0, byteLength: 8 }, new Uint8Array(time.buffer));
    });
    // A failed batch leaves the time at zero. Its other commands report the failure.
    await outcome.catch(() => {});
    return time[0] || undefined;
  }

  release(): void {
    this.#query?.set.destroy();
    this.#query?.result.destroy();
  }
}
