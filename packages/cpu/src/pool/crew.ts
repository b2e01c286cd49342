import type { Routine } from "../routines/routine.ts";

/** What new work asks of a crew. */
export interface Demand {
  /** How many threads it can keep busy. */
  readonly threads: number;
  /** Whether each unit is provably short, so that a thread can always leave off soon. */
  readonly interruptible: boolean;
}

/** The threads that take work from a board. */
export interface Crew {
  /** Makes a routine known under a number, before its first job is posted. */
  add(id: number, routine: Routine): void;
  remove(id: number): void;
  /** There is new work on the board. Until `rest`, the process stays alive. */
  work(demand: Demand): void;
  /** The board is empty. */
  rest(): void;
  stop(): Promise<void>;
}
