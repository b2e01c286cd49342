import { type Host, SLICE_MILLISECONDS } from "../host/host.ts";
import { now } from "../pool/clock.ts";
import { Fifo } from "../pool/fifo.ts";
import type { Job } from "../pool/job.ts";
import type { Arrival, Lane } from "../pool/lane.ts";
import type { Pool, PoolClient } from "../pool/pool.ts";

type Command =
  | Job
  /** A job that is known only after the step before it, which may also call it off. */
  | { readonly late: () => Job | undefined }
  /** Work for this thread, once all before it has finished. Later commands wait for its promise. It never fails. */
  | { readonly step: () => Promise<void> | undefined }
  | { readonly arrival: Arrival };

/** Keeps one stream's commands in order. It hands the pool as many jobs at once as it can, and holds the rest. */
export class CommandQueue implements PoolClient {
  readonly #host: Host;
  readonly #pool: Pool;
  readonly #backlog = new Fifo<Command>();
  #lane: Lane | undefined;
  /** For a step, or for a turn of the event loop. */
  #paused = false;
  #advancing = false;

  constructor(host: Host, pool: Pool) {
    this.#host = host;
    this.#pool = pool;
  }

  /** Whether every command is known to have finished. On a lost device, none is. */
  get idle(): boolean {
    return this.#lane === undefined && !this.#paused && this.#backlog.length === 0 && !this.#pool.isStopped;
  }

  /** As `idle`, after a look at the crew's progress. */
  poll(): boolean {
    if (this.#lane !== undefined && this.#backlog.length === 0) this.advance();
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
    this.#lane?.retire();
    if (this.#pool.isShortOfLanes) this.#releaseEmptyLane();
    this.#startCommands();
    this.#advancing = false;
    this.#releaseEmptyLane();
  }

  #releaseEmptyLane(): void {
    const lane = this.#lane;
    if (!lane?.isEmpty) return;
    this.#lane = undefined;
    this.#pool.release(lane);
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
    if ("routine" in command) return this.#startJob(command);
    if ("late" in command) {
      const job = command.late();
      return job === undefined || this.#startJob(job);
    }
    const busyLane = this.#lane?.isEmpty ? undefined : this.#lane;
    if ("arrival" in command) {
      if (busyLane === undefined) command.arrival(now());
      else busyLane.onArrival(command.arrival);
      return true;
    }
    if (busyLane !== undefined) return false;
    const pending = command.step();
    if (pending !== undefined) this.#pauseFor(pending);
    return true;
  }

  #startJob(job: Job): boolean {
    if ((this.#lane?.isEmpty ?? true) && this.#pool.runIfSmall(job)) return true;
    this.#lane ??= this.#pool.acquire(this);
    if (this.#lane === undefined) return false;
    // A lane that is always refilled would never come free for the streams that wait.
    if (this.#pool.isShortOfLanes && !this.#lane.isEmpty) return false;
    if (!this.#lane.hasRoomFor(job)) {
      this.#lane.watchForRoom();
      return false;
    }
    this.#pool.post(this.#lane, job);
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
