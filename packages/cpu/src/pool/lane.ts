import { RING_BYTES, ringAddress } from "../memory/layout.ts";
import type { MemoryView } from "../memory/memory-view.ts";
import { type Board, LANE_JOBS } from "./board.ts";
import type { Demand } from "./crew.ts";
import { Fifo } from "./fifo.ts";
import type { Job } from "./job.ts";

/** A lower cost is not worth waking a second thread for. Costs are bounds: the work takes a few times less. */
const LEAST_CHUNK_NANOSECONDS = 150e3;
/** Chunks are sized by how long earlier ones took. This bounds the harm where later units cost far more. */
const BRIEF_CHUNK_NANOSECONDS = 2e6;
/** The calling thread takes no unit above this cost. The margin is for cache misses, which costs leave out. */
const INTERRUPTIBLE_NANOSECONDS = 250e3;

/** Called with the time at which a stream reached some point. */
export type Arrival = (time: number) => void;

/** The pool's side of one lane of the board: the jobs that one stream has with the crew. */
export class Lane {
  readonly index: number;
  readonly #board: Board;
  readonly #memory: MemoryView;
  readonly #jobs = new Fifo<Job>();
  readonly #arrivals = new Fifo<{ readonly after: number; readonly arrival: Arrival }>();
  #posted = 0;
  #ringOffset = 0;
  #ringUsedBytes = 0;
  /** The count of jobs after which the crew has been asked to say that there is room again. */
  #refillAfter = 0;

  constructor(index: number, board: Board, memory: MemoryView) {
    this.index = index;
    this.#board = board;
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
    return this.#jobs.length < LANE_JOBS && this.#ringUsedBytes + routine.argumentBytes <= RING_BYTES;
  }

  /** Hands over a job that there is room for. */
  post(job: Job, routineId: number): Demand {
    const { routine, launch } = job;
    const argumentsAddress = ringAddress(this.index) + this.#ringOffset;
    const { units, cost } = routine.writeArguments(this.#memory.data, argumentsAddress, launch);
    const leastChunk = Math.max(1, Math.floor(units * Math.min(LEAST_CHUNK_NANOSECONDS / cost, 1)));
    const briefChunk = Math.ceil(units * Math.min(BRIEF_CHUNK_NANOSECONDS / cost, 1));
    const posting = { routine: routineId, argumentsAddress, units, leastChunk, briefChunk };
    this.#board.post(this.index, this.#posted++ % LANE_JOBS, posting);
    this.#jobs.push(job);
    this.#ringUsedBytes += routine.argumentBytes;
    this.#ringOffset += routine.argumentBytes;
    if (this.#ringOffset >= RING_BYTES) this.#ringOffset = 0;
    return { threads: Math.ceil(units / leastChunk), interruptible: cost / units <= INTERRUPTIBLE_NANOSECONDS };
  }

  /** Calls `arrival`, here or in a later `retire`, once the jobs so far have finished. There is at least one. */
  onArrival(arrival: Arrival): void {
    this.#arrivals.push({ after: this.#posted, arrival });
    this.#board.watch(this.index, (this.#posted - 1) % LANE_JOBS);
    this.retire();
  }

  /** Asks to hear when half of the jobs are done, so that the lane is filled before it runs dry. */
  watchForRoom(): void {
    if (this.#refillAfter > this.#posted - this.#jobs.length) return;
    this.#refillAfter = this.#posted - (this.#jobs.length >> 1);
    this.#board.watch(this.index, (this.#refillAfter - 1) % LANE_JOBS);
  }

  /** Forgets the jobs that have finished. */
  retire(): void {
    const pending = this.#board.pendingJobs(this.index);
    while (this.#jobs.length > pending) this.#ringUsedBytes -= (this.#jobs.shift() as Job).routine.argumentBytes;
    for (let next = this.#arrivals.first; next && next.after <= this.#posted - pending; next = this.#arrivals.first) {
      this.#arrivals.shift();
      next.arrival(this.#board.finishTime(this.index, (next.after - 1) % LANE_JOBS));
    }
  }
}
