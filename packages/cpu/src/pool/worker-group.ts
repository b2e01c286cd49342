import type { Host, Thread, ThreadListener } from "../host/host.ts";
import type { MemoryView } from "../memory/memory-view.ts";
import type { RoutineCode } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import { CallingThread } from "./calling-thread.ts";
import type { ToWorker } from "./messages.ts";
import type { Demand, ThreadGroup } from "./thread-group.ts";
import type { WorkQueue } from "./work-queue.ts";

/** A program that has less work than this in all is done before a worker could have started. */
const SOLO_MILLISECONDS = 10;

interface WorkerGroupOptions {
  readonly host: Host;
  readonly workQueue: WorkQueue;
  readonly memory: MemoryView;
  readonly threads: number;
}

/** Ends the workers of a device that was dropped without being closed. */
const orphans = new FinalizationRegistry<WorkerGroup>((group) => void group.stop());

/**
 * Worker threads, each started when there is work for it. A start takes tens of milliseconds, so until the first worker
 * is up the calling thread stands in, for as long as all work is interruptible.
 *
 * Where there is one thread for each core, the calling thread also keeps the last worker's place, and that worker is a
 * reserve for work that is not interruptible. With a worker on every core, the event loop would wait for the operating
 * system's time slices, of several milliseconds.
 */
export class WorkerGroup implements ThreadGroup {
  readonly #options: WorkerGroupOptions;
  readonly #codes = new Map<number, RoutineCode>();
  /** A running worker is never collected, so it may lead to its device only while there is work. */
  readonly #listener: WeakRef<ThreadListener>;
  readonly #caller: CallingThread;
  readonly #hasReserve: boolean;
  #workingFor: ThreadListener | undefined;
  /** Whether all work since the last rest was interruptible. */
  #interruptible = true;
  #wantedThreads = 0;
  #workers: Thread[] = [];
  #starting: Promise<void> | undefined;

  constructor(options: WorkerGroupOptions, listener: ThreadListener) {
    const { host, threads } = options;
    this.#options = options;
    this.#listener = new WeakRef(listener);
    this.#hasReserve = host.lendsThread && threads > 1 && threads === host.cores();
    this.#caller = new CallingThread(
      { ...options, keepsBrief: true },
      {
        onMessage: (message) => this.#workingFor?.onMessage(message),
        onSlice: (busyMilliseconds) => busyMilliseconds > SOLO_MILLISECONDS && this.#startWorkers(),
      },
    );
  }

  add(id: number, routine: Routine): void {
    this.#caller.add(id, routine);
    this.#codes.set(id, routine.code);
    this.#broadcast({ kind: "add", routine: id, code: routine.code, posts: this.#options.workQueue.countPost() });
  }

  remove(id: number): void {
    this.#caller.remove(id);
    this.#codes.delete(id);
    this.#broadcast({ kind: "remove", routine: id, posts: this.#options.workQueue.countPost() });
  }

  work({ threads, interruptible }: Demand): void {
    if (this.#workingFor === undefined) {
      this.#workingFor = this.#listener.deref();
      this.#workers[0]?.keepAlive?.(true);
    }
    this.#wantedThreads = Math.max(this.#wantedThreads, threads);
    this.#interruptible &&= interruptible;
    this.#shareOut();
  }

  rest(): void {
    this.#caller.rest();
    this.#workingFor = undefined;
    this.#interruptible = true;
    this.#workers[0]?.keepAlive?.(false);
  }

  async stop(): Promise<void> {
    this.rest();
    this.#wantedThreads = 0;
    await this.#starting;
    await Promise.all(this.#workers.splice(0).map((worker) => worker.terminate()));
  }

  /** Decides who works on what is in the work queue. */
  #shareOut(): void {
    if (this.#workingFor === undefined) return;
    const callerWorks = this.#interruptible && (this.#caller.isAlone || this.#hasReserve);
    this.#options.workQueue.isReserveWanted = !callerWorks;
    if (callerWorks) this.#caller.work();
    else this.#caller.rest();
    if (!callerWorks || !this.#caller.isAlone) this.#startWorkers();
  }

  #startWorkers(): void {
    const { threads, workQueue } = this.#options;
    const places = this.#hasReserve && !workQueue.isReserveWanted ? threads - 1 : threads;
    if (this.#workers.length >= Math.min(this.#wantedThreads, places)) return;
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
    const { host, workQueue, memory, threads } = this.#options;
    const worker = await host.startThread({
      onMessage: (message) => {
        this.#caller.isAlone = false;
        if (message.kind !== "ready") this.#listener.deref()?.onMessage(message);
        this.#shareOut();
      },
      onEnd: (what, cause) => this.#listener.deref()?.onEnd(what, cause),
    });
    const threadIndex = this.#workers.push(worker);
    if (threadIndex === 1) {
      worker.keepAlive?.(this.#workingFor !== undefined);
      const listener = this.#listener.deref();
      if (listener !== undefined) orphans.register(listener, this);
      else void this.stop();
    }
    const isReserve = this.#hasReserve && threadIndex === threads;
    const codes = this.#codes;
    worker.post({
      kind: "start",
      memory: memory.wasm,
      workQueue: workQueue.buffer,
      threads,
      threadIndex,
      isReserve,
      codes,
      posts: workQueue.posts,
    });
  }

  #broadcast(message: ToWorker): void {
    for (const worker of this.#workers) worker.post(message);
  }
}
