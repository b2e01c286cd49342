import { LANES } from "../memory/layout.ts";
import type { Run } from "../routines/code.ts";
import type { Board, Claim, Claimant } from "./board.ts";
import { now } from "./clock.ts";
import type { FromWorker } from "./messages.ts";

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

/** Takes chunks of work from a board, one from each lane in turn, and runs them on this thread. */
export class Executor {
  readonly #board: Board;
  readonly #thread: ExecutorThread;
  readonly #claim: Claim = { routine: 0, argumentsAddress: 0, firstUnit: 0, units: 0 };
  /** For each lane, the job that this thread last worked on, and how many of its units to take next. */
  readonly #ticketLimits = new Int32Array(LANES);
  readonly #wantedUnits = new Float64Array(LANES).fill(1);
  #lastLane = 0;

  constructor(board: Board, thread: ExecutorThread) {
    this.#board = board;
    this.#thread = thread;
  }

  /** Runs one chunk; false if there was none to take. */
  step(): boolean {
    const board = this.#board;
    for (let untried = board.busyLanes; untried !== 0; ) {
      // The next lane below the last one served, or else the highest.
      const lane = 31 - Math.clz32(untried & ~(-1 << this.#lastLane) || untried);
      untried &= ~(1 << lane);
      const limit = board.ticketLimit(lane);
      // Asked after the limit was read, since a routine is posted before its first job.
      if (!this.#thread.isCurrent()) return false;
      const wanted = limit === this.#ticketLimits[lane] ? (this.#wantedUnits[lane] as number) : 1;
      if (!board.claim(lane, limit, wanted, this.#thread, this.#claim)) continue;
      this.#lastLane = lane;
      this.#ticketLimits[lane] = limit;
      this.#run(lane, this.#claim);
      return true;
    }
    return false;
  }

  #run(lane: number, { routine, argumentsAddress, firstUnit, units }: Claim): void {
    const start = now();
    try {
      this.#thread.runnerOf(routine)(argumentsAddress, firstUnit, firstUnit + units, this.#thread.threadIndex);
    } catch (error) {
      this.#wantedUnits[lane] = Infinity;
      this.#thread.report({ kind: "failure", lane, units, error });
      return;
    }
    const end = now();
    this.#wantedUnits[lane] = Math.ceil(units * Math.min(CHUNK_MILLISECONDS / (end - start), MAX_CHUNK_GROWTH));
    if (this.#board.complete(lane, units, end) && !this.#board.swapProgressPosted(true)) {
      this.#thread.report({ kind: "progress" });
    }
  }
}
