import { HalyardError } from "@halyard/core";
import { type Host, SLICE_MILLISECONDS, type ThreadListener } from "../host/host.ts";
import type { DeviceMemory } from "../memory/device-memory.ts";
import { INLINE_ARGUMENTS, RINGS } from "../memory/layout.ts";
import { CALLING_THREAD_INDEX } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import { CallingThread } from "./calling-thread.ts";
import { now } from "./clock.ts";
import type { Job } from "./job.ts";
import { type Batch, batchOf, JobRing, LEAST_CHAINED_CHUNK_NANOSECONDS } from "./job-ring.ts";
import type { FromWorker } from "./messages.ts";
import type { ThreadGroup } from "./thread-group.ts";
import { WORK_QUEUE_BYTES, WorkQueue } from "./work-queue.ts";
import { WorkerGroup } from "./worker-group.ts";

// Costs are bounds, and most jobs take a few times less.
/** A job below this cost takes about as long to hand over as to run. */
const TRIVIAL_NANOSECONDS = 4e3;
/** A job below this cost is done before a worker could have woken and answered. */
const SMALL_NANOSECONDS = 200e3;
/** Small jobs that have taken this long in one turn are a chain, which is worth waking the other threads for. */
const CHAIN_MILLISECONDS = 0.1;

/** A stream, as a pool sees it. */
export interface PoolClient {
  /** Its ring has moved on, or one has come free. */
  advance(): void;
}

/** Runs a device's jobs: small ones at once, and the rest through rings, on its thread group. */
export class Pool implements ThreadListener {
  /** How many threads may be in a routine at once: the workers, and the calling thread, which runs small jobs. */
  readonly concurrency: number;
  readonly #hasSeveralThreads: boolean;
  readonly #host: Host;
  readonly #memory: DeviceMemory;
  readonly #workQueue: WorkQueue;
  readonly #group: ThreadGroup;
  readonly #onLost: (error: HalyardError) => void;
  readonly #rings: JobRing[] = [];
  readonly #clients = new Map<JobRing, PoolClient>();
  readonly #waiting = new Set<PoolClient>();
  readonly #routineIds = new Map<Routine, number>();
  #lastRoutineId = 0;
  /** Undefined until a small job has run in this turn of the event loop. */
  #turnMilliseconds: number | undefined;
  #stopped: Promise<void> | undefined;

  constructor(host: Host, memory: DeviceMemory, threads: number, onLost: (error: HalyardError) => void) {
    const workQueue = new WorkQueue(
      memory.shared ? new SharedArrayBuffer(WORK_QUEUE_BYTES) : new ArrayBuffer(WORK_QUEUE_BYTES),
    );
    this.concurrency = memory.shared ? threads + 1 : 1;
    this.#hasSeveralThreads = memory.shared && threads > 1;
    this.#host = host;
    this.#memory = memory;
    this.#workQueue = workQueue;
    this.#onLost = onLost;
    this.#group = memory.shared
      ? new WorkerGroup({ host, workQueue, memory, threads }, this)
      : new CallingThread({ host, workQueue, threads: 1, keepsBrief: false }, this);
    memory.onGrowth = () => workQueue.countGrowth();
  }

  /** True once the device is closed or lost. */
  get isStopped(): boolean {
    return this.#stopped !== undefined;
  }

  /** Whether a stream is waiting for a ring. */
  get isShortOfRings(): boolean {
    return this.#waiting.size > 0;
  }

  /** Runs a job on this thread if it is provably small, and says whether it did. */
  runIfSmall(job: Job): boolean {
    const { units, cost } = job.routine.writeArguments(this.#memory.data, INLINE_ARGUMENTS, job.launch);
    if (cost <= TRIVIAL_NANOSECONDS) {
      this.#runInline(job, units);
      return true;
    }
    if (cost > SMALL_NANOSECONDS) return false;
    const spent = this.#turnMilliseconds ?? this.#startTurn();
    const canBeShared = this.#hasSeveralThreads && cost >= 2 * LEAST_CHAINED_CHUNK_NANOSECONDS;
    if (spent > (canBeShared ? CHAIN_MILLISECONDS : SLICE_MILLISECONDS)) return false;
    const start = now();
    this.#runInline(job, units);
    this.#turnMilliseconds = spent + (now() - start);
    return true;
  }

  /** An empty ring. Where all are taken, the client is advanced when one comes free. */
  acquire(client: PoolClient): JobRing | undefined {
    const busy = this.#workQueue.busyRings;
    if (this.#clients.size === RINGS) {
      this.#waiting.add(client);
      return undefined;
    }
    // The lowest bit that is clear.
    const index = 31 - Math.clz32(~busy & (busy + 1));
    const ring = this.#rings[index] ?? new JobRing(index, this.#workQueue, this.#memory);
    this.#rings[index] = ring;
    this.#clients.set(ring, client);
    this.#workQueue.busyRings = busy | (1 << index);
    return ring;
  }

  /** Takes back a ring that is empty. */
  release(ring: JobRing): void {
    this.#clients.delete(ring);
    this.#workQueue.busyRings &= ~(1 << ring.index);
    for (const client of this.#waiting) {
      if (this.#clients.size === RINGS) break;
      this.#waiting.delete(client);
      client.advance();
    }
    if (this.#clients.size === 0) this.#group.rest();
  }

  /** Makes jobs ready to be posted many times, with their arguments from `address` on. */
  prepare(jobs: readonly Job[], address: number): Batch {
    return batchOf(jobs, this.#memory, address, ({ routine }) => this.#idOf(routine));
  }

  /** Hands work to the thread group, through a ring that has room for it. */
  post(ring: JobRing, job: Job | Batch): void {
    const { threads, interruptible } = "jobs" in job ? ring.postBatch(job) : ring.post(job, this.#idOf(job.routine));
    this.#group.work({ threads: threads + this.#clients.size - 1, interruptible });
  }

  /** Lets go of a routine that has no jobs. */
  forget(routine: Routine): void {
    const id = this.#routineIds.get(routine);
    if (id !== undefined) this.#group.remove(id);
    this.#routineIds.delete(routine);
    this.#memory.drop(routine);
  }

  /** Ends the thread group, whatever it is doing. */
  stop(): Promise<void> {
    this.#stopped ??= this.#group.stop();
    return this.#stopped;
  }

  onMessage(message: FromWorker): void {
    if (this.isStopped) return;
    this.#workQueue.swapProgressPosted(false);
    if (message.kind === "failure") {
      const ring = this.#rings[message.ring] as JobRing;
      ring.retire();
      this.#fail(ring.oldest as Job, message.error);
      if (this.isStopped) return;
      this.#workQueue.complete(message.ring, message.units, now());
      this.#workQueue.wake(1);
    }
    for (const client of [...this.#clients.values()]) client.advance();
  }

  onEnd(what: string, cause?: unknown): void {
    this.#lose(`a worker thread ${what}`, cause);
  }

  #idOf(routine: Routine): number {
    let id = this.#routineIds.get(routine);
    if (id === undefined) {
      id = ++this.#lastRoutineId;
      this.#routineIds.set(routine, id);
      this.#group.add(id, routine);
    }
    return id;
  }

  #runInline(job: Job, units: number): void {
    try {
      job.routine.run(INLINE_ARGUMENTS, 0, units, CALLING_THREAD_INDEX);
    } catch (error) {
      this.#fail(job, error);
    }
  }

  #startTurn(): number {
    this.#host.defer(() => {
      this.#turnMilliseconds = undefined;
    });
    return 0;
  }

  #fail({ routine, onError }: Job, error: unknown): void {
    if (onError) onError(error);
    // Generated code cannot trap by design, so after a trap nothing in the memory can be trusted.
    else this.#lose(`${routine.name} trapped (${(error as Error).message})`, error);
  }

  #lose(reason: string, cause: unknown): void {
    if (this.isStopped) return;
    void this.stop();
    this.#onLost(new HalyardError("DEVICE_LOST", `the cpu device is lost, as ${reason}. Open a new one`, { cause }));
  }
}
