import type { WorkPlan } from "../compiler/wasm-kernel.ts";
import { RING_BYTES, ringAddress } from "../memory/layout.ts";
import type { MemoryView } from "../memory/memory-view.ts";
import { Fifo } from "./fifo.ts";
import type { Job } from "./job.ts";
import type { Demand } from "./thread-group.ts";
import { type Posting, packPostings, RING_JOBS, type WorkQueue } from "./work-queue.ts";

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

/** A ring that is half empty, as it is when it is refilled, has room for a batch. */
export const MAX_BATCH_JOBS = RING_JOBS / 2;

/** Jobs that are posted together, any number of times. Their arguments lie outside the rings. */
export interface Batch {
  readonly jobs: readonly PostedJob[];
  readonly postings: Int32Array;
  readonly demand: Demand;
}

interface PostedJob extends Job {
  readonly isBatched?: true;
}

function postingOf(routine: number, argumentsAddress: number, { units, cost }: WorkPlan, isChained: boolean): Posting {
  const leastCost = isChained ? LEAST_CHAINED_CHUNK_NANOSECONDS : LEAST_CHUNK_NANOSECONDS;
  const leastChunk = Math.max(1, Math.floor(units * Math.min(leastCost / cost, 1)));
  const briefChunk = Math.ceil(units * Math.min(BRIEF_CHUNK_NANOSECONDS / cost, 1));
  return { routine, argumentsAddress, units, leastChunk, briefChunk };
}

function demandOf({ units, leastChunk }: Posting, { cost }: WorkPlan): Demand {
  return { threads: Math.ceil(units / leastChunk), interruptible: cost / units <= INTERRUPTIBLE_NANOSECONDS };
}

/** Writes the jobs' arguments one after another, from `address` on. */
export function batchOf(jobs: readonly Job[], memory: MemoryView, address: number, idOf: (job: Job) => number): Batch {
  const demand = { threads: 1, interruptible: true };
  let next = address;
  const postings = jobs.map((job) => {
    const plan = job.routine.writeArguments(memory.data, next, job.launch);
    const posting = postingOf(idOf(job), next, plan, true);
    const { threads, interruptible } = demandOf(posting, plan);
    demand.threads = Math.max(demand.threads, threads);
    demand.interruptible &&= interruptible;
    next += job.routine.argumentBytes;
    return posting;
  });
  return { jobs: jobs.map((job) => ({ ...job, isBatched: true })), postings: packPostings(postings), demand };
}

/** The pool's side of one ring of the work queue: the jobs that one stream has with the thread group. */
export class JobRing {
  readonly index: number;
  readonly #workQueue: WorkQueue;
  readonly #memory: MemoryView;
  readonly #jobs = new Fifo<PostedJob>();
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

  hasRoomFor(job: Job | Batch): boolean {
    if ("jobs" in job) return this.#jobs.length + job.jobs.length <= RING_JOBS;
    return this.#jobs.length < RING_JOBS && this.#ringUsedBytes + job.routine.argumentBytes <= RING_BYTES;
  }

  /** Hands over a job that there is room for. */
  post(job: Job, routineId: number): Demand {
    const { routine, launch } = job;
    const argumentsAddress = ringAddress(this.index) + this.#ringOffset;
    const plan = routine.writeArguments(this.#memory.data, argumentsAddress, launch);
    const posting = postingOf(routineId, argumentsAddress, plan, !this.isEmpty);
    this.#workQueue.post(this.index, this.#posted++ % RING_JOBS, posting);
    this.#jobs.push(job);
    this.#ringUsedBytes += routine.argumentBytes;
    this.#ringOffset += routine.argumentBytes;
    if (this.#ringOffset >= RING_BYTES) this.#ringOffset = 0;
    return demandOf(posting, plan);
  }

  /** Hands over a batch that there is room for. */
  postBatch({ jobs, postings, demand }: Batch): Demand {
    this.#workQueue.postAll(this.index, this.#posted % RING_JOBS, postings);
    this.#posted += jobs.length;
    for (const job of jobs) this.#jobs.push(job);
    return demand;
  }

  /** Calls `arrival`, here or in a later `retire`, once the jobs so far have finished. There is at least one. */
  onArrival(arrival: Arrival, canWait = false): void {
    this.#arrivals.push({ after: this.#posted, arrival });
    if (canWait) return;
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
    while (this.#jobs.length > pending) {
      const { routine, isBatched } = this.#jobs.shift() as PostedJob;
      if (!isBatched) this.#ringUsedBytes -= routine.argumentBytes;
    }
    for (let next = this.#arrivals.first; next && next.after <= this.#posted - pending; next = this.#arrivals.first) {
      this.#arrivals.shift();
      next.arrival(this.#workQueue.finishTime(this.index, (next.after - 1) % RING_JOBS));
    }
  }
}
