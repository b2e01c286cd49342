import type { Routine } from "../routines/routine.ts";

/** What new work asks of a thread group. */
export interface Demand {
  /** How many threads it can keep busy. */
  readonly threads: number;
  /** Whether each unit is provably short, so that a thread can always leave off soon. */
  readonly interruptible: boolean;
}

/** The threads that take work from a work queue. */
export interface ThreadGroup {
  /** Makes a routine known under a number, before its first job is posted. */
  add(id: number, routine: Routine): void;
  remove(id: number): void;
  /** There is new work in the work queue. Until `rest`, the process stays alive. */
  work(demand: Demand): void;
  /** The work queue is empty. */
  rest(): void;
  stop(): Promise<void>;
}
