import type { TimerImpl } from "@halyard/core/plugin";
import { now } from "../pool/clock.ts";
import type { CpuStream, CpuTypes } from "./stream.ts";

/** Takes the times at which jobs finish, which the threads note anyway, and so wakes nobody. */
export class CpuTimer implements TimerImpl<CpuTypes> {
  readonly #spans: [number, number][] = [];

  start({ queue }: CpuStream): () => void {
    const span: [number, number] = [Number.NaN, Number.NaN];
    const mark = (edge: 0 | 1): void => {
      const issued = now();
      const arrival = (time: number): void => {
        span[edge] = edge === 0 ? Math.max(time, issued) : time;
      };
      queue.push({ arrival, canWait: true });
    };
    this.#spans.push(span);
    mark(0);
    return () => mark(1);
  }

  async finish(): Promise<[number, number][]> {
    return this.#spans;
  }
}
