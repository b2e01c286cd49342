// The work queue is the shared memory through which a pool and its workers agree on work, without locks.
//
// A job is one launch or transfer, cut into units that may run in any order. Each busy stream has a ring of jobs, of
// which only the oldest is open, as the next may use its results. A ring counts its units with tickets: opening a job
// raises the ring's limit by one ticket for each unit. A thread takes tickets by compare-and-swap, and only then looks
// at which job they are for, which cannot change until it has reported them done. Whoever reports the last one opens the
// next job, so a chain of launches runs with no help from the thread that issued it.

import { RINGS } from "../memory/layout.ts";

/** How many jobs a ring holds. */
export const RING_JOBS = 1024;
/** How many times smaller than a thread asked for a chunk may get, towards a job's end. */
const MAX_CHUNK_SHRINKAGE = 16;
/** A job's cost may be unknown, or a loose bound, so a chunk that need not be brief may be this share of it. */
const LARGE_SHARE = 1 / 64;

// Words that concern the whole pool. Those that change often have a cache line of their own.
const EPOCH = 0;
const SLEEPERS = 1;
const PROGRESS_POSTED = 16;
const CALLER_WAITING = 17;
const BUSY_RINGS = 32;
const POSTS = 33;
const GROWTHS = 34;
const RESERVE_WANTED = 35;
const POOL_WORDS = 64;

// Words of a ring. Tickets wrap around.
const NEXT_TICKET = 0;
const TICKET_LIMIT = 1;
const UNITS_LEFT = 2;
const OPEN_SLOT = 3;
const PENDING_JOBS = 16;
const RING_WORDS = 32;

// Words of a job.
const FINISH_TIME = 0;
const WATCHED = 2;
const ROUTINE = 3;
const ARGUMENTS = 4;
const UNITS = 5;
const LEAST_CHUNK = 6;
const BRIEF_CHUNK = 7;
const JOB_WORDS = 8;

const ringAt = (ring: number): number => POOL_WORDS + ring * RING_WORDS;
const jobAt = (ring: number, slot: number): number => ringAt(RINGS) + (ring * RING_JOBS + slot) * JOB_WORDS;

/** The size of a work queue's buffer. */
export const WORK_QUEUE_BYTES = jobAt(RINGS, 0) * 4;

/** A job, as the work queue holds it. A chunk is the number of units that a thread takes at once. */
export interface Posting {
  routine: number;
  argumentsAddress: number;
  units: number;
  leastChunk: number;
  /** The most units that provably take little time. */
  briefChunk: number;
}

function writePosting(words: Int32Array, job: number, posting: Posting): void {
  words[job + WATCHED] = 0;
  words[job + ROUTINE] = posting.routine;
  words[job + ARGUMENTS] = posting.argumentsAddress;
  words[job + UNITS] = posting.units;
  words[job + LEAST_CHUNK] = posting.leastChunk;
  words[job + BRIEF_CHUNK] = posting.briefChunk;
}

/** The jobs as they lie in a ring, for `postAll`. */
export function packPostings(postings: readonly Posting[]): Int32Array {
  const words = new Int32Array(postings.length * JOB_WORDS);
  for (const [position, posting] of postings.entries()) writePosting(words, position * JOB_WORDS, posting);
  return words;
}

/** A thread that takes work. */
export interface Claimant {
  /** How many threads share the work. */
  readonly threads: number;
  /** Whether it takes only brief chunks, as it has an event loop to return to, and workers to leave the rest to. */
  readonly keepsBrief: boolean;
}

/** Units that one thread has taken. */
export interface Claim {
  routine: number;
  argumentsAddress: number;
  firstUnit: number;
  units: number;
}

/** One thread's view of a work queue. */
export class WorkQueue {
  readonly #words: Int32Array;
  readonly #times: Float64Array;

  constructor(buffer: ArrayBufferLike) {
    this.#words = new Int32Array(buffer);
    this.#times = new Float64Array(buffer);
  }

  get buffer(): ArrayBufferLike {
    return this.#words.buffer;
  }

  /** A bit for each ring that a stream has. */
  get busyRings(): number {
    return Atomics.load(this.#words, BUSY_RINGS);
  }

  set busyRings(bits: number) {
    Atomics.store(this.#words, BUSY_RINGS, bits);
  }

  /** Counts the messages for the workers. One that has seen fewer takes no work, since it may lack the routine. */
  get posts(): number {
    return Atomics.load(this.#words, POSTS);
  }

  /** Counts the times that the device's memory has grown. */
  get growths(): number {
    return Atomics.load(this.#words, GROWTHS);
  }

  /** Changes whenever there may be something new for a worker to do. */
  get epoch(): number {
    return Atomics.load(this.#words, EPOCH);
  }

  countPost(): number {
    const posts = Atomics.add(this.#words, POSTS, 1) + 1;
    this.wake(Infinity);
    Atomics.notify(this.#words, RESERVE_WANTED);
    return posts | 0;
  }

  countGrowth(): void {
    Atomics.add(this.#words, GROWTHS, 1);
  }

  /** Has at least this many workers look for work. */
  wake(workers: number): void {
    Atomics.add(this.#words, EPOCH, 1);
    if (Atomics.load(this.#words, SLEEPERS) > 0) Atomics.notify(this.#words, EPOCH, workers);
  }

  /** Blocks while the epoch is still `epoch`. */
  sleep(epoch: number): void {
    Atomics.add(this.#words, SLEEPERS, 1);
    Atomics.wait(this.#words, EPOCH, epoch);
    Atomics.sub(this.#words, SLEEPERS, 1);
  }

  /** Whether the worker that is held in reserve should work. */
  get isReserveWanted(): boolean {
    return Atomics.load(this.#words, RESERVE_WANTED) === 1;
  }

  set isReserveWanted(wanted: boolean) {
    if (wanted === this.isReserveWanted) return;
    Atomics.store(this.#words, RESERVE_WANTED, wanted ? 1 : 0);
    if (wanted) Atomics.notify(this.#words, RESERVE_WANTED);
  }

  /** Blocks the reserve until it is wanted, or the next `countPost`. Another worker looks for work in its place. */
  sleepInReserve(): void {
    this.wake(1);
    Atomics.wait(this.#words, RESERVE_WANTED, 0);
  }

  /** Asks for a message when a job opens that several threads can share. One may just have, so look afterwards. */
  watchForWork(): void {
    Atomics.store(this.#words, CALLER_WAITING, 1);
  }

  /** Whether a "progress" message is under way. */
  get isProgressPosted(): boolean {
    return Atomics.load(this.#words, PROGRESS_POSTED) === 1;
  }

  /** Says whether a "progress" message is under way, and gives what was so before. One at a time is enough. */
  swapProgressPosted(posted: boolean): boolean {
    return Atomics.exchange(this.#words, PROGRESS_POSTED, posted ? 1 : 0) === 1;
  }

  /** Adds a job in the slot after the ring's last. */
  post(ring: number, slot: number, posting: Posting): void {
    writePosting(this.#words, jobAt(ring, slot), posting);
    this.#publish(ring, slot, 1);
  }

  /** As `post`, for jobs from `packPostings`. */
  postAll(ring: number, slot: number, packed: Int32Array): void {
    const wordsToEnd = (RING_JOBS - slot) * JOB_WORDS;
    this.#words.set(packed.subarray(0, wordsToEnd), jobAt(ring, slot));
    if (packed.length > wordsToEnd) this.#words.set(packed.subarray(wordsToEnd), jobAt(ring, 0));
    this.#publish(ring, slot, packed.length / JOB_WORDS);
  }

  /** Asks for a message when this job finishes. It may just have, so look at `pendingJobs` afterwards. */
  watch(ring: number, slot: number): void {
    Atomics.store(this.#words, jobAt(ring, slot) + WATCHED, 1);
  }

  pendingJobs(ring: number): number {
    return Atomics.load(this.#words, ringAt(ring) + PENDING_JOBS);
  }

  /** When a finished job finished. */
  finishTime(ring: number, slot: number): number {
    return this.#times[(jobAt(ring, slot) + FINISH_TIME) / 2] as number;
  }

  /** Differs from one job of a ring to the next. */
  ticketLimit(ring: number): number {
    return Atomics.load(this.#words, ringAt(ring) + TICKET_LIMIT);
  }

  /**
   * Takes about `wanted` units below `limit`, a value of `ticketLimit`, into `claim`; false where none is left. Chunks
   * shrink towards a job's end, so that the threads finish together.
   */
  claim(ring: number, limit: number, wanted: number, { threads, keepsBrief }: Claimant, claim: Claim): boolean {
    const words = this.#words;
    const at = ringAt(ring);
    for (;;) {
      const ticket = Atomics.load(words, at + NEXT_TICKET);
      const left = (limit - ticket) | 0;
      if (left <= 0 || Atomics.load(words, at + TICKET_LIMIT) !== limit) return false;
      // These reads are stale only if the job has ended, and then the swap fails.
      const job = jobAt(ring, words[at + OPEN_SLOT] as number);
      const share = Math.ceil(Math.max(left / (2 * threads), wanted / MAX_CHUNK_SHRINKAGE));
      const brief = words[job + BRIEF_CHUNK] as number;
      const most = keepsBrief ? brief : Math.max(brief, Math.ceil((words[job + UNITS] as number) * LARGE_SHARE));
      const fair = Math.min(wanted, share, most);
      const units = Math.min(left, Math.max(fair, words[job + LEAST_CHUNK] as number));
      if (Atomics.compareExchange(words, at + NEXT_TICKET, ticket, ticket + units) !== ticket) continue;
      claim.routine = words[job + ROUTINE] as number;
      claim.argumentsAddress = (words[job + ARGUMENTS] as number) >>> 0;
      claim.firstUnit = (words[job + UNITS] as number) - left;
      claim.units = units;
      return true;
    }
  }

  /**
   * Reports claimed units done; true if the pool should hear of it. The caller must then look for more work, or wake
   * a worker that will.
   */
  complete(ring: number, units: number, time: number): boolean {
    const words = this.#words;
    const at = ringAt(ring);
    if (Atomics.sub(words, at + UNITS_LEFT, units) !== units) return false;
    const slot = words[at + OPEN_SLOT] as number;
    const job = jobAt(ring, slot);
    this.#times[(job + FINISH_TIME) / 2] = time;
    if (Atomics.sub(words, at + PENDING_JOBS, 1) === 1) return true;
    const chunks = this.#open(ring, (slot + 1) % RING_JOBS);
    // A chain of small jobs stays on this thread, unless another ring may draw the thread away.
    const others = this.busyRings === 1 << ring ? chunks - 1 : chunks;
    if (others > 0) this.wake(others);
    const wakesCaller = others > 0 && Atomics.exchange(words, CALLER_WAITING, 0) === 1;
    return wakesCaller || Atomics.load(words, job + WATCHED) === 1;
  }

  #publish(ring: number, slot: number, jobs: number): void {
    if (Atomics.add(this.#words, ringAt(ring) + PENDING_JOBS, jobs) === 0) this.wake(this.#open(ring, slot));
  }

  /** Gives the number of threads that the job can use. */
  #open(ring: number, slot: number): number {
    const words = this.#words;
    const at = ringAt(ring);
    const units = words[jobAt(ring, slot) + UNITS] as number;
    const chunks = Math.ceil(units / (words[jobAt(ring, slot) + LEAST_CHUNK] as number));
    words[at + OPEN_SLOT] = slot;
    words[at + UNITS_LEFT] = units;
    Atomics.add(words, at + TICKET_LIMIT, units);
    return chunks;
  }
}
