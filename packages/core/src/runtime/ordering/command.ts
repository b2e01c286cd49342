import type { HalyardError } from "../../base/error.ts";
import { type FailureLog, spreadFailure } from "./failures.ts";
import type { Checkpoint, Promised } from "./progress.ts";
import type { Queue } from "./queue.ts";
import { marker, type Work } from "./work.ts";

/** Called once, when a command is over: with its own failure, or the mark on what it read. */
export type SettleListener = (failure: HalyardError | undefined) => void;

/** Times commands. */
export interface Timing {
  /** Call it just before the work starts, and the result just after. */
  start(queue: Queue, work: Work): () => void;
}

const NO_WORK = marker();

/**
 * Work in a queue. It is held until it may start, submitted, finished by the backend, and at last retired. Commands
 * retire after all that they depend on, so the marks of failures spread in program order, however late a backend
 * reports them.
 */
export class Command {
  readonly queue: Queue;
  readonly log: FailureLog;
  work: Work;
  next: Command | undefined;
  /** Commands of other queues that come before this one. The first `awaited` of them no longer hold it back. */
  dependencies: Command[] | undefined;
  awaited = 0;
  /** Set on submission: it has finished when the backend has reached `position`, as the checkpoint will show. */
  checkpoint: Checkpoint | undefined;
  position = 0;
  promised: Promised | undefined;
  failure: HalyardError | undefined;
  /** Something waits for this very command, so its end must be noticed promptly. */
  wanted = false;
  retired = false;
  /** Set where it was issued during a profile. */
  timing: Timing | undefined;
  #onSettled: SettleListener | undefined;

  constructor(queue: Queue, log: FailureLog, work: Work, onSettled: SettleListener | undefined) {
    this.queue = queue;
    this.log = log;
    this.work = work;
    this.#onSettled = onSettled;
  }

  waitFor(other: Command | undefined): void {
    if (other === undefined || other.retired || other.queue === this.queue) return;
    this.dependencies ??= [];
    this.dependencies.push(other);
  }

  /** For a submitted command: a dependency that has not retired. Those that have are dropped, so each is seen once. */
  unretiredDependency(): Command | undefined {
    while (this.dependencies?.at(-1)?.retired) this.dependencies.pop();
    return this.dependencies?.at(-1);
  }

  settle(failure: HalyardError | undefined): void {
    const listener = this.#onSettled;
    this.#onSettled = undefined;
    listener?.(failure);
  }

  retire(): void {
    const { work } = this;
    const { accesses } = work;
    const failure = spreadFailure(work, accesses, this.failure, this.log);
    this.retired = true;
    this.settle(failure);
    // Events and hazards may keep a retired command for long, so it must keep nothing itself.
    this.work = NO_WORK;
    this.next = this.dependencies = this.checkpoint = this.promised = this.timing = undefined;
    for (const { range } of accesses) range.allocation.storage.endUse();
  }
}
