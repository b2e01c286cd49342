import type { HalyardError } from "../../base/error.ts";
import { FailureMarks } from "./marks.ts";
import type { Checkpoint, Promised } from "./progress.ts";
import type { Queue } from "./queue.ts";
import type { Access, Work } from "./work.ts";

/** Holds the first background failure among the commands that report to it, until a `synchronize` takes it. */
export interface FailureLog {
  failure: HalyardError | undefined;
}

const NO_WORK: Work = { accesses: [] };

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
  #settled = false;

  constructor(queue: Queue, log: FailureLog, work: Work) {
    this.queue = queue;
    this.log = log;
    this.work = work;
  }

  waitFor(other: Command | undefined): void {
    if (other === undefined || other.retired || other.queue === this.queue) return;
    this.dependencies ??= [];
    this.dependencies.push(other);
  }

  settle(failure: HalyardError | undefined): void {
    if (this.#settled) return;
    this.#settled = true;
    this.work.settle?.(failure);
  }

  retire(): void {
    const { work } = this;
    const { accesses } = work;
    let failure = this.failure;
    this.log.failure ??= failure;
    for (const { range, mode } of accesses) {
      if (mode === "read" || mode === "update") failure ??= range.allocation.marks?.failureIn(range);
    }
    for (const access of accesses) if (access.mode !== "read") this.#leaveMark(access, failure);
    if (work.isForeign) this.log.failure ??= failure;
    this.retired = true;
    this.settle(failure);
    // Events and hazards may keep a retired command for long, so it must keep nothing itself.
    this.work = NO_WORK;
    this.next = this.dependencies = this.checkpoint = this.promised = undefined;
    for (const { range } of accesses) range.allocation.storage.endUse();
  }

  #leaveMark(access: Access, failure: HalyardError | undefined): void {
    const { range, mode } = access;
    const { allocation } = range;
    if (failure !== undefined) {
      allocation.marks ??= new FailureMarks();
      allocation.marks.set(range, failure);
      if (allocation.isForeign) this.log.failure ??= failure;
    } else if (allocation.marks && (mode === "overwrite" || (mode === "write" && this.work.overwrites?.(access)))) {
      allocation.marks.set(range, undefined);
      if (allocation.marks.isEmpty) allocation.marks = undefined;
    }
  }
}
