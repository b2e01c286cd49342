import type { EventImpl } from "@halyard/core/plugin";
import { now } from "../pool/clock.ts";
import type { CommandQueue } from "./command-queue.ts";

/** A point in a queue. Its time is taken by the thread that gets there, not by the one that hears of it. */
export class CpuEvent implements EventImpl {
  readonly #time: Promise<number>;

  constructor(queue: CommandQueue) {
    const recorded = now();
    this.#time = new Promise((resolve) => queue.push({ arrival: (time) => resolve(Math.max(time, recorded)) }));
  }

  async completed(): Promise<void> {
    await this.#time;
  }

  async elapsedSince(start: this): Promise<number> {
    return (await this.#time) - (await start.#time);
  }
}
