import type { Host, Thread, ThreadListener } from "../host/host.ts";
import type { RoutineCode } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import type { Board } from "./board.ts";
import type { Crew, Demand } from "./crew.ts";
import type { ToWorker } from "./messages.ts";
import { SoloCrew } from "./solo-crew.ts";

/** A program that has less work than this in all is done before a worker could have started. */
const SOLO_MILLISECONDS = 10;

interface WorkerCrewOptions {
  readonly host: Host;
  readonly board: Board;
  readonly memory: WebAssembly.Memory;
  readonly threads: number;
}

/** Ends the workers of a device that was dropped without being closed. */
const orphans = new FinalizationRegistry<WorkerCrew>((crew) => void crew.stop());

/**
 * Worker threads, each started when there is work for it. A start takes tens of milliseconds, so until the first worker
 * is up the calling thread stands in, for as long as all work is interruptible.
 */
export class WorkerCrew implements Crew {
  readonly #options: WorkerCrewOptions;
  readonly #codes = new Map<number, RoutineCode>();
  /** A running worker is never collected, so it may lead to its device only while there is work. */
  readonly #listener: WeakRef<ThreadListener>;
  #workingFor: ThreadListener | undefined;
  #standIn: SoloCrew | undefined;
  #workers: Thread[] = [];
  #wantedWorkers = 0;
  #starting: Promise<void> | undefined;

  constructor(options: WorkerCrewOptions, listener: ThreadListener) {
    this.#options = options;
    this.#listener = new WeakRef(listener);
    this.#standIn = new SoloCrew(options.host, options.board, listener, (busyMilliseconds) => {
      if (busyMilliseconds > SOLO_MILLISECONDS) this.#startWorkers();
    });
  }

  add(id: number, routine: Routine): void {
    this.#standIn?.add(id, routine);
    this.#codes.set(id, routine.code);
    this.#broadcast({ kind: "add", routine: id, code: routine.code, posts: this.#options.board.countPost() });
  }

  remove(id: number): void {
    this.#standIn?.remove(id);
    this.#codes.delete(id);
    this.#broadcast({ kind: "remove", routine: id, posts: this.#options.board.countPost() });
  }

  work({ threads, interruptible }: Demand): void {
    if (this.#workingFor === undefined) {
      this.#workingFor = this.#listener.deref();
      this.#workers[0]?.keepAlive?.(true);
    }
    this.#wantedWorkers = Math.max(this.#wantedWorkers, Math.min(threads, this.#options.threads));
    if (interruptible && this.#standIn !== undefined) this.#standIn.work();
    else this.#leaveToWorkers();
  }

  rest(): void {
    this.#standIn?.rest();
    this.#workingFor = undefined;
    this.#workers[0]?.keepAlive?.(false);
  }

  async stop(): Promise<void> {
    this.rest();
    this.#wantedWorkers = 0;
    await this.#starting;
    await Promise.all(this.#workers.splice(0).map((worker) => worker.terminate()));
  }

  #leaveToWorkers(): void {
    if (this.#standIn !== undefined) {
      this.#standIn.rest();
      this.#standIn = undefined;
      // The stand-in may have opened a job that it meant to take itself.
      this.#options.board.wake(1);
      const listener = this.#listener.deref();
      if (listener !== undefined) orphans.register(listener, this);
    }
    this.#startWorkers();
  }

  #startWorkers(): void {
    if (this.#workers.length >= this.#wantedWorkers) return;
    this.#starting ??= this.#startWorker().then(
      () =>
        // One in each turn of the event loop, since each start holds this thread for a millisecond or two.
        this.#options.host.defer(() => {
          this.#starting = undefined;
          this.#startWorkers();
        }),
      (error: Error) => this.#listener.deref()?.onEnd(`could not start: ${error.message}`, error),
    );
  }

  async #startWorker(): Promise<void> {
    const { host, board, memory, threads } = this.#options;
    const worker = await host.startThread({
      onMessage: (message) => {
        if (message.kind === "ready") this.#leaveToWorkers();
        else this.#listener.deref()?.onMessage(message);
      },
      onEnd: (what, cause) => this.#listener.deref()?.onEnd(what, cause),
    });
    if (this.#workers.push(worker) === 1) worker.keepAlive?.(this.#workingFor !== undefined);
    worker.post({ kind: "start", memory, board: board.buffer, threads, codes: this.#codes, posts: board.posts });
  }

  #broadcast(message: ToWorker): void {
    for (const worker of this.#workers) worker.post(message);
  }
}
