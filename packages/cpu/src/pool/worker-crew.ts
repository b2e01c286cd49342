import type { Host, Thread, ThreadListener } from "../host/host.ts";
import type { RoutineCode } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import type { Board } from "./board.ts";
import type { Crew } from "./crew.ts";
import type { ToWorker } from "./messages.ts";

interface WorkerCrewOptions {
  readonly host: Host;
  readonly board: Board;
  readonly memory: WebAssembly.Memory;
  readonly threads: number;
}

/** Ends the workers of a device that was dropped without being closed. */
const orphans = new FinalizationRegistry<WorkerCrew>((crew) => void crew.stop());

/** Worker threads, each started when there is first work for it. */
export class WorkerCrew implements Crew {
  readonly #options: WorkerCrewOptions;
  readonly #codes = new Map<number, RoutineCode>();
  #workers: Thread[] = [];
  #wantedWorkers = 0;
  #starting = false;
  /** A running worker is never collected, so it may lead to its device only while there is work. */
  readonly #listener: WeakRef<ThreadListener>;
  #workingFor: ThreadListener | undefined;

  constructor(options: WorkerCrewOptions, listener: ThreadListener) {
    this.#options = options;
    this.#listener = new WeakRef(listener);
    orphans.register(listener, this);
  }

  add(routine: number, { code }: Routine): void {
    this.#codes.set(routine, code);
    this.#broadcast({ kind: "add", routine, code, posts: this.#options.board.countPost() });
  }

  remove(routine: number): void {
    this.#codes.delete(routine);
    this.#broadcast({ kind: "remove", routine, posts: this.#options.board.countPost() });
  }

  work(threads: number): void {
    if (threads > this.#wantedWorkers) {
      this.#wantedWorkers = Math.min(threads, this.#options.threads);
      if (!this.#starting) this.#startWorkers();
    }
    if (this.#workingFor !== undefined) return;
    this.#workingFor = this.#listener.deref();
    this.#workers[0]?.keepAlive?.(true);
  }

  rest(): void {
    this.#workingFor = undefined;
    this.#workers[0]?.keepAlive?.(false);
  }

  async stop(): Promise<void> {
    const workers = this.#workers;
    this.#workers = [];
    this.#wantedWorkers = 0;
    await Promise.all(workers.map((worker) => worker.terminate()));
  }

  /** One in each turn of the event loop, since each start holds this thread for a millisecond or two. */
  #startWorkers(): void {
    const { host, board, memory, threads } = this.#options;
    this.#starting = this.#workers.length < this.#wantedWorkers;
    if (!this.#starting) return;
    const listener: ThreadListener = {
      onMessage: (message) => this.#listener.deref()?.onMessage(message),
      onEnd: (what, cause) => this.#listener.deref()?.onEnd(what, cause),
    };
    try {
      const worker = host.startThread(listener);
      this.#workers.push(worker);
      worker.post({ kind: "start", memory, board: board.buffer, threads, codes: this.#codes, posts: board.posts });
      host.defer(() => this.#startWorkers());
    } catch (error) {
      host.defer(() => listener.onEnd(`could not start: ${(error as Error).message}`, error));
    }
  }

  #broadcast(message: ToWorker): void {
    for (const worker of this.#workers) worker.post(message);
  }
}
