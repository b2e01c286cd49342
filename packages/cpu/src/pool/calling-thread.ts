import { type Host, SLICE_MILLISECONDS } from "../host/host.ts";
import { CALLING_THREAD_INDEX } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import { now } from "./clock.ts";
import { CHUNK_MILLISECONDS, Executor, SPIN_MILLISECONDS } from "./executor.ts";
import type { FromWorker } from "./messages.ts";
import type { ThreadGroup } from "./thread-group.ts";
import type { Claimant, WorkQueue } from "./work-queue.ts";

/** Ends a wait even where a test's fake timers stopped the clock before this package loaded. */
const MAX_SPINS = 10_000;

interface CallingThreadOptions extends Claimant {
  readonly host: Host;
  readonly workQueue: WorkQueue;
}

interface SliceListener {
  onMessage(message: FromWorker): void;
  /** Called after each slice, with the time that all of them have taken. */
  onSlice?(busyMilliseconds: number): void;
}

/** The calling thread as a thread group, or as one of a thread group: it works in slices, between turns of the event loop. */
export class CallingThread implements ThreadGroup {
  /** Whether no worker is up. */
  isAlone = true;
  readonly #host: Host;
  readonly #workQueue: WorkQueue;
  readonly #listener: SliceListener;
  readonly #executor: Executor;
  readonly #routines = new Map<number, Routine>();
  #busyMilliseconds = 0;
  #working = false;
  #scheduled = false;

  constructor({ host, workQueue, threads, keepsBrief }: CallingThreadOptions, listener: SliceListener) {
    this.#host = host;
    this.#workQueue = workQueue;
    this.#listener = listener;
    this.#executor = new Executor(workQueue, {
      threads,
      threadIndex: CALLING_THREAD_INDEX,
      keepsBrief,
      isCurrent: () => true,
      runnerOf: (id) => (this.#routines.get(id) as Routine).run,
      report: (message) => listener.onMessage(message),
    });
  }

  add(id: number, routine: Routine): void {
    this.#routines.set(id, routine);
  }

  remove(id: number): void {
    this.#routines.delete(id);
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
    if (found && this.#workQueue.busyRings !== 0) this.#workQueue.wake(1);
    this.#listener.onSlice?.(this.#busyMilliseconds);
  }

  /** Waits a moment for the workers' last chunks, as their message takes longer. False where nothing came of it. */
  #linger(): boolean {
    const deadline = now() + SPIN_MILLISECONDS;
    for (let spins = 0; spins < MAX_SPINS && now() < deadline; spins++) {
      if (this.#executor.step()) return true;
      if (!this.#workQueue.isProgressPosted) continue;
      this.#listener.onMessage({ kind: "progress" });
      return true;
    }
    this.#workQueue.watchForWork();
    return this.#executor.step();
  }
}
