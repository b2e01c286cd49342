// What a worker thread does. The build bundles this file, and all that it imports, into a script.

import { MemoryView } from "../memory/memory-view.ts";
import { instantiate, type RoutineCode, type Run } from "../routines/code.ts";
import { Executor, type ExecutorThread, SPIN_MILLISECONDS } from "./executor.ts";
import type { FromWorker, ToWorker } from "./messages.ts";
import { WorkQueue } from "./work-queue.ts";

type Post = (message: FromWorker) => void;

class PoolWorker implements ExecutorThread {
  readonly threads: number;
  readonly threadIndex: number;
  readonly keepsBrief = false;
  readonly #isReserve: boolean;
  readonly #post: Post;
  readonly #workQueue: WorkQueue;
  readonly #memory: MemoryView;
  readonly #executor: Executor;
  readonly #codes: Map<number, RoutineCode>;
  readonly #runners = new Map<number, Run>();
  #posts = 0;
  #growths = 0;

  constructor({ workQueue, memory, threads, threadIndex, isReserve, codes }: ToWorker & { kind: "start" }, post: Post) {
    this.threads = threads;
    this.threadIndex = threadIndex;
    this.#isReserve = isReserve;
    this.#post = post;
    this.#workQueue = new WorkQueue(workQueue);
    this.#memory = new MemoryView(memory);
    this.#executor = new Executor(this.#workQueue, this);
    this.#codes = codes;
    post({ kind: "ready" });
  }

  /** Takes in a message, then works and sleeps until another is under way. */
  receive(message: ToWorker): void {
    if (message.kind === "add") this.#codes.set(message.routine, message.code);
    if (message.kind === "remove") {
      this.#codes.delete(message.routine);
      this.#runners.delete(message.routine);
    }
    this.#posts = message.posts;
    for (;;) {
      const { epoch } = this.#workQueue;
      const works = !this.#isReserve || this.#workQueue.isReserveWanted;
      if (works && this.#executor.step()) continue;
      if (!this.isCurrent()) return;
      if (works) this.#waitWhile(epoch);
      else this.#workQueue.sleepInReserve();
    }
  }

  isCurrent(): boolean {
    return this.#workQueue.posts === this.#posts;
  }

  runnerOf(routine: number): Run {
    const { growths } = this.#workQueue;
    if (growths !== this.#growths) this.#memory.grow(0);
    this.#growths = growths;
    let run = this.#runners.get(routine);
    if (run === undefined) {
      run = instantiate(this.#codes.get(routine) as RoutineCode, this.#memory);
      this.#runners.set(routine, run);
    }
    return run;
  }

  report(message: FromWorker): void {
    try {
      this.#post(message);
    } catch (error) {
      if (message.kind !== "failure") throw error;
      // A hand-written kernel threw something that cannot be cloned.
      this.#post({ ...message, error: String(error) });
    }
  }

  #waitWhile(epoch: number): void {
    const deadline = performance.now() + SPIN_MILLISECONDS;
    for (let spins = 1; this.#workQueue.epoch === epoch; spins++) {
      if (spins % 64 === 0 && performance.now() > deadline) this.#workQueue.sleep(epoch);
    }
  }
}

/** Gives the handler of a worker's messages. */
export function serve(post: Post): (message: ToWorker) => void {
  let worker: PoolWorker | undefined;
  return (message) => {
    if (message.kind === "start") worker = new PoolWorker(message, post);
    worker?.receive(message);
  };
}
