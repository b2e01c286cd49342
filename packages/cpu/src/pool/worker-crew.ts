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
  #starting = false;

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

  /** One in each turn of the event loop, since each start holds this thread for a millisecond or two. */
  #startWorkers(): void {
    if (this.#starting || this.#workers.length >= this.#wantedWorkers) return;
    const { host, board, memory, threads } = this.#options;
    const listener: ThreadListener = {
      onMessage: (message) => {
        if (message.kind === "ready") this.#leaveToWorkers();
        else this.#listener.deref()?.onMessage(message);
      },
      onEnd: (what, cause) => this.#listener.deref()?.onEnd(what, cause),
    };
    this.#starting = true;
    try {
      const worker = host.startThread(listener);
      if (this.#workers.push(worker) === 1) worker.keepAlive?.(this.#workingFor !== undefined);
      worker.post({ kind: "start", memory, board: board.buffer, threads, codes: this.#codes, posts: board.posts });
      host.defer(() => {
        this.#starting = false;
        this.#startWorkers();
      });
    } catch (error) {
      host.defer(() => listener.onEnd(`could not start: ${(error as Error).message}`, error));
    }
  }

  #broadcast(message: ToWorker): void {
    for (const worker of this.#workers) worker.post(message);
  }
}
