import { type Host, SLICE_MILLISECONDS } from "../host/host.ts";
import type { Run } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import type { Board } from "./board.ts";
import type { Crew } from "./crew.ts";
import { CHUNK_MILLISECONDS, Executor, SPIN_MILLISECONDS } from "./executor.ts";
import type { FromWorker } from "./messages.ts";

interface CallingThreadOptions {
  readonly host: Host;
  readonly board: Board;
  readonly threads: number;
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

  constructor({ host, board, threads }: CallingThreadOptions, listener: SliceListener) {
    this.#host = host;
    this.#board = board;
    this.#listener = listener;
    this.#executor = new Executor(board, {
      threads,
      isCaller: true,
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
    const start = performance.now();
    const deadline = start + (this.isAlone ? SLICE_MILLISECONDS : CHUNK_MILLISECONDS / 2);
    let found = true;
    while (this.#working && found) {
      found = this.#executor.step() || this.#linger();
      if (performance.now() >= deadline) break;
    }
    this.#busyMilliseconds += performance.now() - start;
    if (found && this.#working) this.work();
    // This thread may have opened a job that it meant to take itself, and the program may now keep it for any time.
    if (found && this.#board.busyLanes !== 0) this.#board.wake(1);
    this.#listener.onSlice?.(this.#busyMilliseconds);
  }

  /** Waits a moment for the workers' last chunks, as their message takes longer. False where nothing came of it. */
  #linger(): boolean {
    for (const deadline = performance.now() + SPIN_MILLISECONDS; performance.now() < deadline; ) {
      if (this.#executor.step()) return true;
      if (!this.#board.isProgressPosted) continue;
      this.#listener.onMessage({ kind: "progress" });
      return true;
    }
    this.#board.watchForWork();
    return this.#executor.step();
  }
}
