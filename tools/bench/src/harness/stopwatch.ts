import { setTimeout as sleep } from "node:timers/promises";
import { check } from "./check.ts";
import type { Row, Trial } from "./suite.ts";

const TICK_MS = 1;

/** Runs and times one contender, inside that contender's process. */
export class Stopwatch {
  readonly #row: Row;
  readonly #trial: Trial;
  #runs = 0;
  #latestMs = 0;

  constructor(row: Row, trial: Trial) {
    this.#row = row;
    this.#trial = trial;
  }

  /** Checks the first result, then runs for `durationMs`, so that compilers and caches settle. */
  async warmUp(durationMs: number): Promise<void> {
    await this.#time();
    await this.check();
    await this.sample(durationMs);
  }

  /** The times of as many runs as fit in `durationMs`, and of one at least. */
  async sample(durationMs: number): Promise<number[]> {
    // The other contenders have had the caches since the last turn. A long run hardly notices.
    if (this.#latestMs < durationMs) await this.#time();
    const samples: number[] = [];
    const end = performance.now() + durationMs;
    do samples.push(await this.#time());
    while (performance.now() < end);
    await untilIdle();
    return samples;
  }

  /** For each of that many runs, the longest that a timer was kept waiting. */
  async stalls(runs: number): Promise<number[]> {
    const stalls: number[] = [];
    while (stalls.length < runs) {
      let longestMs = TICK_MS;
      let previous = performance.now();
      const tick = (): void => {
        const now = performance.now();
        longestMs = Math.max(longestMs, now - previous);
        previous = now;
      };
      const timer = setInterval(tick, TICK_MS);
      await this.#time();
      tick();
      clearInterval(timer);
      stalls.push(longestMs - TICK_MS);
    }
    return stalls;
  }

  /** Throws unless the latest result is right. */
  async check(): Promise<void> {
    check(await this.#trial.result(), this.#trial.expected?.(this.#runs) ?? this.#row.expected(this.#runs));
  }

  async #time(): Promise<number> {
    const start = performance.now();
    await this.#trial.run();
    this.#latestMs = this.#trial.elapsedMs?.() ?? performance.now() - start;
    this.#runs++;
    return this.#latestMs;
  }
}

/** Waits for this process's spinning threads, compilers and collector to rest, as they would slow the next contender. */
async function untilIdle(): Promise<void> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const before = process.cpuUsage();
    await sleep(5);
    const { user, system } = process.cpuUsage(before);
    if (user + system < 1000) return;
  }
}
