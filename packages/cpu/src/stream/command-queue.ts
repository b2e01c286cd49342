import { type Host, SLICE_MILLISECONDS } from "../host/host.ts";
import { now } from "../pool/clock.ts";
import { Fifo } from "../pool/fifo.ts";
import type { Job } from "../pool/job.ts";
import type { Arrival, Batch, JobRing } from "../pool/job-ring.ts";
import type { Pool, PoolClient } from "../pool/pool.ts";

type Command =
  | Job
  | Batch
  /** A job that is known only after the step before it, which may also call it off. */
  | { readonly late: () => Job | undefined }
  /** Work for this thread, once all before it has finished. Later commands wait for its promise. It never fails. */
  | { readonly step: () => Promise<void> | undefined }
  /** With `canWait`, no thread is woken for it, and it is called when the queue next looks at its jobs. */
  | { readonly arrival: Arrival; readonly canWait?: boolean };

/** Keeps one stream's commands in order. It hands the pool as many jobs at once as it can, and holds the rest. */
export class CommandQueue implements PoolClient {
  readonly #host: Host;
  readonly #pool: Pool;
  readonly #backlog = new Fifo<Command>();
  #ring: JobRing | undefined;
  /** For a step, or for a turn of the event loop. */
  #paused = false;
  #advancing = false;

  constructor(host: Host, pool: Pool) {
    this.#host = host;
    this.#pool = pool;
  }

  /** Whether every command is known to have finished. On a lost device, none is. */
  get idle(): boolean {
    return this.#ring === undefined && !this.#paused && this.#backlog.length === 0 && !this.#pool.isStopped;
  }

  /** As `idle`, after a look at the thread group's progress. */
  poll(): boolean {
    if (this.#ring !== undefined && this.#backlog.length === 0) this.advance();
    return this.idle;
  }

  /** As `push`, with a short cut for the job that can run at once. */
  pushJob(job: Job): void {
    if (!this.idle || !this.#pool.runIfSmall(job)) this.push(job);
  }

  push(command: Command): void {
    this.#backlog.push(command);
    this.advance();
  }

  advance(): void {
    if (this.#advancing || this.#pool.isStopped) return;
    this.#advancing = true;
    this.#ring?.retire();
    if (this.#pool.isShortOfRings) this.#releaseEmptyRing();
    this.#startCommands();
    this.#advancing = false;
    this.#releaseEmptyRing();
  }

  #releaseEmptyRing(): void {
    const ring = this.#ring;
    if (!ring?.isEmpty) return;
    this.#ring = undefined;
    this.#pool.release(ring);
  }

  #startCommands(): void {
    let deadline: number | undefined;
    while (!this.#paused && !this.#pool.isStopped) {
      const command = this.#backlog.first;
      if (command === undefined || !this.#start(command)) return;
      this.#backlog.shift();
      if (this.#backlog.length === 0 || this.#paused) return;
      // Each command that runs here is short, but there may be a great many.
      deadline ??= now() + SLICE_MILLISECONDS;
      if (now() > deadline) this.#pauseFor(new Promise((resolve) => this.#host.defer(resolve)));
    }
  }

  /** False where the command must wait: the pool then calls `advance` again. */
  #start(command: Command): boolean {
    if ("routine" in command || "jobs" in command) return this.#startJob(command);
    if ("late" in command) {
      const job = command.late();
      return job === undefined || this.#startJob(job);
    }
    const busyRing = this.#ring?.isEmpty ? undefined : this.#ring;
    if ("arrival" in command) {
      if (busyRing === undefined) command.arrival(now());
      else busyRing.onArrival(command.arrival, command.canWait);
      return true;
    }
    if (busyRing !== undefined) return false;
    const pending = command.step();
    if (pending !== undefined) this.#pauseFor(pending);
    return true;
  }

  #startJob(job: Job | Batch): boolean {
    if ("routine" in job && (this.#ring?.isEmpty ?? true) && this.#pool.runIfSmall(job)) return true;
    this.#ring ??= this.#pool.acquire(this);
    if (this.#ring === undefined) return false;
    // A ring that is always refilled would never come free for the streams that wait.
    if (this.#pool.isShortOfRings && !this.#ring.isEmpty) return false;
    if (!this.#ring.hasRoomFor(job)) {
      this.#ring.watchForRoom();
      return false;
    }
    this.#pool.post(this.#ring, job);
    return true;
  }

  #pauseFor(promise: Promise<void>): void {
    this.#paused = true;
    void promise.then(() => {
      this.#paused = false;
      this.advance();
    });
  }
}
