import { type Host, SLICE_MILLISECONDS } from "../host/host.ts";
import { CALLING_THREAD_INDEX, type Run } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import type { Board, Claimant } from "./board.ts";
import { now } from "./clock.ts";
import type { Crew } from "./crew.ts";
import { CHUNK_MILLISECONDS, Executor, SPIN_MILLISECONDS } from "./executor.ts";
import type { FromWorker } from "./messages.ts";

/** Ends a wait even where a test's fake timers stopped the clock before this package loaded. */
const MAX_SPINS = 10_000;

interface CallingThreadOptions extends Claimant {
  readonly host: Host;
  readonly board: Board;
}

interface SliceListener {
  onMessage(message: FromWorker): void;
  /** Called after each slice, with the time that all of them have taken. */
  onSlice?(busyMilliseconds: number): void;
}

/** The calling thread as a crew, or as one of a crew: it works in slices, between turns of the event loop. */
export class CallingThread implements Crew {
  /** Whether no worker is up. */
  isAlone = true;
  readonly #host: Host;
  readonly #board: Board;
  readonly #listener: SliceListener;
  readonly #executor: Executor;
  readonly #runners = new Map<number, Run>();
  #busyMilliseconds = 0;
  #working = false;
  #scheduled = false;

  constructor({ host, board, threads, keepsBrief }: CallingThreadOptions, listener: SliceListener) {
    this.#host = host;
    this.#board = board;
    this.#listener = listener;
    this.#executor = new Executor(board, {
      threads,
      threadIndex: CALLING_THREAD_INDEX,
      keepsBrief,
      isCurrent: () => true,
      runnerOf: (id) => this.#runners.get(id) as Run,
      report: (message) => listener.onMessage(message),
    });
  }

  add(id: number, { run }: Routine): void {
    this.#runners.set(id, run);
  }

  remove(id: number): void {
    this.#runners.delete(id);
  }

  /** Takes work until `rest`, or until the workers have all that is left. A message from one then says when to go on. */
  work(): void {
    this.#working = true;
    if (!this.#scheduled) this.#host.defer(() => this.#runSlice());
    this.#scheduled = true;
  }

  rest(): void {
    this.#working = false;
  }

  async stop(): Promise<void> {
    this.rest();
  }

  #runSlice(): void {
    this.#scheduled = false;
    const start = now();
    const deadline = start + (this.isAlone ? SLICE_MILLISECONDS : CHUNK_MILLISECONDS / 2);
    let found = true;
    while (this.#working && found) {
      found = this.#executor.step() || this.#linger();
      if (now() >= deadline) break;
    }
    this.#busyMilliseconds += now() - start;
    if (found && this.#working) this.work();
    // This thread may have opened a job that it meant to take itself, and the program may now keep it for any time.
    if (found && this.#board.busyLanes !== 0) this.#board.wake(1);
    this.#listener.onSlice?.(this.#busyMilliseconds);
  }

  /** Waits a moment for the workers' last chunks, as their message takes longer. False where nothing came of it. */
  #linger(): boolean {
    const deadline = now() + SPIN_MILLISECONDS;
    for (let spins = 0; spins < MAX_SPINS && now() < deadline; spins++) {
      if (this.#executor.step()) return true;
      if (!this.#board.isProgressPosted) continue;
      this.#listener.onMessage({ kind: "progress" });
      return true;
    }
    this.#board.watchForWork();
    return this.#executor.step();
  }
}
