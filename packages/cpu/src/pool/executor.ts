import { RINGS } from "../memory/layout.ts";
import type { Run } from "../routines/code.ts";
import { now } from "./clock.ts";
import type { FromWorker } from "./messages.ts";
import type { Claim, Claimant, WorkQueue } from "./work-queue.ts";

/** Chunks grow until they take about this long: claims then cost nothing, and other streams still get their turns. */
export const CHUNK_MILLISECONDS = 0.25;
const MAX_CHUNK_GROWTH = 16;
/** About what it costs to sleep and be woken, so that waiting this long for work at most doubles the cost. */
export const SPIN_MILLISECONDS = 0.06;

/** What an executor needs from its thread. */
export interface ExecutorThread extends Claimant {
  readonly threadIndex: number;
  /** Whether it has every routine that has been posted. */
  isCurrent(): boolean;
  /** The routine, ready for all of the device's memory. */
  runnerOf(routine: number): Run;
  report(message: FromWorker): void;
}

/** Takes chunks of work from a work queue, one from each ring in turn, and runs them on this thread. */
export class Executor {
  readonly #workQueue: WorkQueue;
  readonly #thread: ExecutorThread;
  readonly #claim: Claim = { routine: 0, argumentsAddress: 0, firstUnit: 0, units: 0 };
  /** For each ring, the job that this thread last worked on, and how many of its units to take next. */
  readonly #ticketLimits = new Int32Array(RINGS);
  readonly #wantedUnits = new Float64Array(RINGS).fill(1);
  #lastRing = 0;

  constructor(workQueue: WorkQueue, thread: ExecutorThread) {
    this.#workQueue = workQueue;
    this.#thread = thread;
  }

  /** Runs one chunk; false if there was none to take. */
  step(): boolean {
    const workQueue = this.#workQueue;
    for (let untried = workQueue.busyRings; untried !== 0; ) {
      // The next ring below the last one served, or else the highest.
      const ring = 31 - Math.clz32(untried & ~(-1 << this.#lastRing) || untried);
      untried &= ~(1 << ring);
      const limit = workQueue.ticketLimit(ring);
      // Asked after the limit was read, since a routine is posted before its first job.
      if (!this.#thread.isCurrent()) return false;
      const wanted = limit === this.#ticketLimits[ring] ? (this.#wantedUnits[ring] as number) : 1;
      if (!workQueue.claim(ring, limit, wanted, this.#thread, this.#claim)) continue;
      this.#lastRing = ring;
      this.#ticketLimits[ring] = limit;
      this.#run(ring, this.#claim);
      return true;
    }
    return false;
  }

  #run(ring: number, { routine, argumentsAddress, firstUnit, units }: Claim): void {
    const start = now();
    try {
      this.#thread.runnerOf(routine)(argumentsAddress, firstUnit, firstUnit + units, this.#thread.threadIndex);
    } catch (error) {
      this.#wantedUnits[ring] = Infinity;
      this.#thread.report({ kind: "failure", ring, units, error });
      return;
    }
    const end = now();
    this.#wantedUnits[ring] = Math.ceil(units * Math.min(CHUNK_MILLISECONDS / (end - start), MAX_CHUNK_GROWTH));
    if (this.#workQueue.complete(ring, units, end) && !this.#workQueue.swapProgressPosted(true)) {
      this.#thread.report({ kind: "progress" });
    }
  }
}
