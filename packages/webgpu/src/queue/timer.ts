import type { TimerImpl } from "@halyard/core/plugin";
import { BufferUsage } from "../flags.ts";
import type { Queue } from "./queue.ts";

/** The most that a query set may have. */
const QUERIES = 4096;
const QUERY_BYTES = 8;

/** Gives each span passes of its own, with timestamps, in the submissions that there would be anyway. */
export class WebGpuTimer implements TimerImpl {
  readonly #queue: Queue;
  readonly #sets: GPUQuerySet[] = [];
  #queries = 0;

  constructor(queue: Queue) {
    this.#queue = queue;
  }

  start(): () => void {
    const query = this.#queries;
    this.#queries += 2;
    this.#queue.append((encoder) => {
      const position = Math.floor(query / QUERIES);
      this.#sets[position] ??= encoder.device.createQuerySet({ type: "timestamp", count: QUERIES });
      encoder.startSpan(this.#sets[position], query % QUERIES);
    });
    return () => this.#queue.append((encoder) => encoder.endSpan());
  }

  async finish(): Promise<[number, number][]> {
    const nanoseconds = new BigUint64Array(this.#queries);
    const owned: { destroy(): void }[] = [];
    const resolved = this.#queue.add([], (encoder, readback) => {
      this.#sets.forEach((set, position) => {
        const into = nanoseconds.subarray(position * QUERIES, (position + 1) * QUERIES);
        const usage = BufferUsage.QUERY_RESOLVE | BufferUsage.COPY_SRC;
        const buffer = encoder.device.createBuffer({ size: into.length * QUERY_BYTES, usage });
        owned.push(set, buffer);
        encoder.commands.resolveQuerySet(set, 0, into.length, buffer, 0);
        const { byteOffset, byteLength } = into;
        readback.add(
          encoder,
          { buffer, byteOffset: 0, byteLength },
          new Uint8Array(into.buffer, byteOffset, byteLength),
        );
      });
    });
    await resolved.finally(() => {
      for (const each of owned) each.destroy();
    });
    // A query of a submission that failed stays zero.
    const origin = nanoseconds.find((time) => time > 0n) ?? 0n;
    const timeAt = (query: number) => (nanoseconds[query] ? Number(nanoseconds[query] - origin) / 1e6 : Number.NaN);
    return Array.from({ length: this.#queries / 2 }, (_, span) => [timeAt(2 * span), timeAt(2 * span + 1)]);
  }
}
