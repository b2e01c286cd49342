import { now } from "../pool/clock.ts";
import { Fifo } from "../pool/fifo.ts";
import type { Job } from "../pool/job.ts";
import type { Arrival, Lane } from "../pool/lane.ts";
import type { Pool, PoolClient } from "../pool/pool.ts";

/** Work for this thread, once all before it has finished. Later commands wait for its promise. It never fails. */
export type Step = () => Promise<void> | undefined;

type Command =
  | Job
  | { readonly step: Step }
  | { readonly arrival: Arrival }
  /** A job that is known only after the step before it, which may also call it off. */
  | { readonly late: () => Job | undefined };

/** Keeps one stream's commands in order. It hands the pool as many jobs at once as it can, and holds the rest. */
export class CommandQueue implements PoolClient {
  readonly #pool: Pool;
  readonly #backlog = new Fifo<Command>();
  #lane: Lane | undefined;
  #inStep = false;
  #advancing = false;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  /** Whether every command is known to have finished. */
  get idle(): boolean {
    return this.#lane === undefined && !this.#inStep && this.#backlog.length === 0;
  }

  /** As `idle`, after a look at the crew's progress. */
  poll(): boolean {
    if (this.#lane !== undefined && this.#backlog.length === 0) this.advance();
    return this.idle;
  }

  pushJob(job: Job): void {
    if (!this.idle || !this.#pool.runIfSmall(job)) this.push(job);
  }

  push(command: Command): void {
    this.#backlog.push(command);
    this.advance();
  }

  advance(): void {
    if (this.#advancing) return;
    this.#advancing = true;
    this.#lane?.retire();
    while (!this.#inStep && !this.#pool.isStopped) {
      const command = this.#backlog.first;
      if (command === undefined || !this.#start(command)) break;
      this.#backlog.shift();
    }
    this.#advancing = false;
    const lane = this.#lane;
    if (lane?.isEmpty) {
      this.#lane = undefined;
      this.#pool.release(lane);
    }
  }

  /** False where the command must wait: the pool then calls `advance` again. */
  #start(command: Command): boolean {
    if ("routine" in command) return this.#startJob(command);
    if ("late" in command) {
      const job = command.late();
      return job === undefined || this.#startJob(job);
    }
    const lane = this.#lane?.isEmpty ? undefined : this.#lane;
    if ("arrival" in command) {
      if (lane === undefined) command.arrival(now());
      lane?.onArrival(command.arrival);
      lane?.retire();
      return true;
    }
    if (lane !== undefined) return false;
    const pending = command.step()?.then(() => {
      this.#inStep = false;
      this.advance();
    });
    this.#inStep = pending !== undefined;
    return true;
  }

  #startJob(job: Job): boolean {
    if ((this.#lane?.isEmpty ?? true) && this.#pool.runIfSmall(job)) return true;
    this.#lane ??= this.#pool.acquire(this);
    if (this.#lane === undefined) return false;
    if (!this.#lane.hasRoomFor(job)) {
      this.#lane.watchForRoom();
      return false;
    }
    this.#pool.post(this.#lane, job);
    return true;
  }
}
