import { BufferUsage } from "../flags.ts";
import type { Queue } from "./queue.ts";

const DO_NOTHING = "@compute @workgroup_size(1) fn halyard_timestamp() {}";

/** Reads the device's clock through a timestamp query. */
export class Clock {
  readonly #queue: Queue;
  #query: { set: GPUQuerySet; result: GPUBuffer; pipeline: GPUComputePipeline } | undefined;

  constructor(queue: Queue) {
    this.#queue = queue;
  }

  /** Nanoseconds at this point of the queue, or undefined where the device gave none. */
  async read(): Promise<bigint | undefined> {
    const time = new BigUint64Array(1);
    const outcome = this.#queue.add([], (encoder, readback) => {
      const { commands, device } = encoder;
      this.#query ??= {
        set: device.createQuerySet({ type: "timestamp", count: 1 }),
        result: device.createBuffer({ size: 8, usage: BufferUsage.QUERY_RESOLVE | BufferUsage.COPY_SRC }),
        pipeline: device.createComputePipeline({
          layout: "auto",
          compute: { module: device.createShaderModule({ code: DO_NOTHING }) },
        }),
      };
      const { set, result, pipeline } = this.#query;
      const pass = commands.beginComputePass({ timestampWrites: { querySet: set, endOfPassWriteIndex: 0 } });
      // Metal skips a pass with no work in it, and its timestamps are then zero.
      pass.setPipeline(pipeline);
      pass.dispatchWorkgroups(1);
      pass.end();
      commands.resolveQuerySet(set, 0, 1, result, 0);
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
