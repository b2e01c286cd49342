import { HalyardError } from "@halyard/core";
import { type Host, SLICE_MILLISECONDS, type ThreadListener } from "../host/host.ts";
import type { DeviceMemory } from "../memory/device-memory.ts";
import { INLINE_ARGUMENTS, LANES } from "../memory/layout.ts";
import { CALLING_THREAD_INDEX } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import { BOARD_BYTES, Board } from "./board.ts";
import { CallingThread } from "./calling-thread.ts";
import { now } from "./clock.ts";
import type { Crew } from "./crew.ts";
import type { Job } from "./job.ts";
import { Lane } from "./lane.ts";
import type { FromWorker } from "./messages.ts";
import { WorkerCrew } from "./worker-crew.ts";

// Costs are bounds, and most jobs take a few times less.
/** A job below this cost takes about as long to hand over as to run. */
const TRIVIAL_NANOSECONDS = 4e3;
/** A job below this cost is done before a worker could have woken and answered. */
const SMALL_NANOSECONDS = 200e3;

/** A stream, as a pool sees it. */
export interface PoolClient {
  /** Its lane has moved on, or one has come free. */
  advance(): void;
}

/** Runs a device's jobs: small ones at once, and the rest through lanes, on its crew. */
export class Pool implements ThreadListener {
  /** How many threads may be in a routine at once: the workers, and the calling thread, which runs small jobs. */
  readonly concurrency: number;
  readonly #host: Host;
  readonly #memory: DeviceMemory;
  readonly #board: Board;
  readonly #crew: Crew;
  readonly #onLost: (error: HalyardError) => void;
  readonly #lanes: Lane[] = [];
  readonly #clients = new Map<Lane, PoolClient>();
  readonly #waiting = new Set<PoolClient>();
  readonly #routineIds = new Map<Routine, number>();
  #lastRoutineId = 0;
  /** Undefined until a small job has run in this turn of the event loop. */
  #turnMilliseconds: number | undefined;
  #stopped: Promise<void> | undefined;

  constructor(host: Host, memory: DeviceMemory, threads: number, onLost: (error: HalyardError) => void) {
    const board = new Board(memory.shared ? new SharedArrayBuffer(BOARD_BYTES) : new ArrayBuffer(BOARD_BYTES));
    this.concurrency = memory.shared ? threads + 1 : 1;
    this.#host = host;
    this.#memory = memory;
    this.#board = board;
    this.#onLost = onLost;
    this.#crew = memory.shared
      ? new WorkerCrew({ host, board, memory: memory.wasm, threads }, this)
      : new CallingThread({ host, board, threads: 1, keepsBrief: false }, this);
    memory.onGrowth = () => board.countGrowth();
  }

  /** True once the device is closed or lost. */
  get isStopped(): boolean {
    return this.#stopped !== undefined;
  }

  /** Whether a stream is waiting for a lane. */
  get isShortOfLanes(): boolean {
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
    if (spent > SLICE_MILLISECONDS) return false;
    const start = now();
    this.#runInline(job, units);
    this.#turnMilliseconds = spent + (now() - start);
    return true;
  }

  /** An empty lane. Where all are taken, the client is advanced when one comes free. */
  acquire(client: PoolClient): Lane | undefined {
    const busy = this.#board.busyLanes;
    if (this.#clients.size === LANES) {
      this.#waiting.add(client);
      return undefined;
    }
    // The lowest bit that is clear.
    const index = 31 - Math.clz32(~busy & (busy + 1));
    const lane = this.#lanes[index] ?? new Lane(index, this.#board, this.#memory);
    this.#lanes[index] = lane;
    this.#clients.set(lane, client);
    this.#board.busyLanes = busy | (1 << index);
    return lane;
  }

  /** Takes back a lane that is empty. */
  release(lane: Lane): void {
    this.#clients.delete(lane);
    this.#board.busyLanes &= ~(1 << lane.index);
    for (const client of this.#waiting) {
      if (this.#clients.size === LANES) break;
      this.#waiting.delete(client);
      client.advance();
    }
    if (this.#clients.size === 0) this.#crew.rest();
  }

  /** Hands a job to the crew, through a lane that has room for it. */
  post(lane: Lane, job: Job): void {
    let id = this.#routineIds.get(job.routine);
    if (id === undefined) {
      id = ++this.#lastRoutineId;
      this.#routineIds.set(job.routine, id);
      this.#crew.add(id, job.routine);
    }
    const { threads, interruptible } = lane.post(job, id);
    this.#crew.work({ threads: threads + this.#clients.size - 1, interruptible });
  }

  /** Lets go of a routine that has no jobs. */
  forget(routine: Routine): void {
    const id = this.#routineIds.get(routine);
    if (id !== undefined) this.#crew.remove(id);
    this.#routineIds.delete(routine);
  }

  /** Ends the crew, whatever it is doing. */
  stop(): Promise<void> {
    this.#stopped ??= this.#crew.stop();
    return this.#stopped;
  }

  onMessage(message: FromWorker): void {
    if (this.isStopped) return;
    this.#board.swapProgressPosted(false);
    if (message.kind === "failure") {
      const lane = this.#lanes[message.lane] as Lane;
      lane.retire();
      this.#fail(lane.oldest as Job, message.error);
      if (this.isStopped) return;
      this.#board.complete(message.lane, message.units, now());
      this.#board.wake(1);
    }
    for (const client of [...this.#clients.values()]) client.advance();
  }

  onEnd(what: string, cause?: unknown): void {
    this.#lose(`a worker thread ${what}`, cause);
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
