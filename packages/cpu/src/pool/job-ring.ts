import { RING_BYTES, ringAddress } from "../memory/layout.ts";
import type { MemoryView } from "../memory/memory-view.ts";
import { Fifo } from "./fifo.ts";
import type { Job } from "./job.ts";
import type { Demand } from "./thread-group.ts";
import { RING_JOBS, type WorkQueue } from "./work-queue.ts";

/** A lower cost is not worth waking a second thread for. Costs are bounds: the work takes a few times less. */
const LEAST_CHUNK_NANOSECONDS = 150e3;
/** A job that waits behind another finds the threads awake, and one of this cost is already worth a claim. */
export const LEAST_CHAINED_CHUNK_NANOSECONDS = 15e3;
/** Chunks are sized by how long earlier ones took. This bounds the harm where later units cost far more. */
const BRIEF_CHUNK_NANOSECONDS = 2e6;
/** The calling thread takes no unit above this cost. The margin is for cache misses, which costs leave out. */
const INTERRUPTIBLE_NANOSECONDS = 250e3;

/** Called with the time at which a stream reached some point. */
export type Arrival = (time: number) => void;

/** The pool's side of one ring of the work queue: the jobs that one stream has with the thread group. */
export class JobRing {
  readonly index: number;
  readonly #workQueue: WorkQueue;
  readonly #memory: MemoryView;
  readonly #jobs = new Fifo<Job>();
  readonly #arrivals = new Fifo<{ readonly after: number; readonly arrival: Arrival }>();
  #posted = 0;
  #ringOffset = 0;
  #ringUsedBytes = 0;
  /** The count of jobs after which the thread group has been asked to say that there is room again. */
  #refillAfter = 0;

  constructor(index: number, workQueue: WorkQueue, memory: MemoryView) {
    this.index = index;
    this.#workQueue = workQueue;
    this.#memory = memory;
  }

  get isEmpty(): boolean {
    return this.#jobs.length === 0;
  }

  /** The job that is running, as of the last `retire`. */
  get oldest(): Job | undefined {
    return this.#jobs.first;
  }

  hasRoomFor({ routine }: Job): boolean {
    return this.#jobs.length < RING_JOBS && this.#ringUsedBytes + routine.argumentBytes <= RING_BYTES;
  }

  /** Hands over a job that there is room for. */
  post(job: Job, routineId: number): Demand {
    const { routine, launch } = job;
    const argumentsAddress = ringAddress(this.index) + this.#ringOffset;
    const { units, cost } = routine.writeArguments(this.#memory.data, argumentsAddress, launch);
    const leastCost = this.isEmpty ? LEAST_CHUNK_NANOSECONDS : LEAST_CHAINED_CHUNK_NANOSECONDS;
    const leastChunk = Math.max(1, Math.floor(units * Math.min(leastCost / cost, 1)));
    const briefChunk = Math.ceil(units * Math.min(BRIEF_CHUNK_NANOSECONDS / cost, 1));
    const posting = { routine: routineId, argumentsAddress, units, leastChunk, briefChunk };
    this.#workQueue.post(this.index, this.#posted++ % RING_JOBS, posting);
    this.#jobs.push(job);
    this.#ringUsedBytes += routine.argumentBytes;
    this.#ringOffset += routine.argumentBytes;
    if (this.#ringOffset >= RING_BYTES) this.#ringOffset = 0;
    return { threads: Math.ceil(units / leastChunk), interruptible: cost / units <= INTERRUPTIBLE_NANOSECONDS };
  }

  /** Calls `arrival`, here or in a later `retire`, once the jobs so far have finished. There is at least one. */
  onArrival(arrival: Arrival): void {
    this.#arrivals.push({ after: this.#posted, arrival });
    this.#workQueue.watch(this.index, (this.#posted - 1) % RING_JOBS);
    this.retire();
  }

  /** Asks to hear when half of the jobs are done, so that the ring is filled before it runs dry. */
  watchForRoom(): void {
    if (this.#refillAfter > this.#posted - this.#jobs.length) return;
    this.#refillAfter = this.#posted - (this.#jobs.length >> 1);
    this.#workQueue.watch(this.index, (this.#refillAfter - 1) % RING_JOBS);
  }

  /** Forgets the jobs that have finished. */
  retire(): void {
    const pending = this.#workQueue.pendingJobs(this.index);
    while (this.#jobs.length > pending) this.#ringUsedBytes -= (this.#jobs.shift() as Job).routine.argumentBytes;
    for (let next = this.#arrivals.first; next && next.after <= this.#posted - pending; next = this.#arrivals.first) {
      this.#arrivals.shift();
      next.arrival(this.#workQueue.finishTime(this.index, (next.after - 1) % RING_JOBS));
    }
  }
}
