import type { Routine } from "../routines/routine.ts";

/** The threads that take work from a board. */
export interface Crew {
  /** Makes a routine known under a number, before its first job is posted. */
  add(id: number, routine: Routine): void;
  remove(id: number): void;
  /** There is new work on the board, for up to this many threads. Until `rest`, the process stays alive. */
  work(threads: number): void;
  /** The board is empty. */
  rest(): void;
  stop(): Promise<void>;
}
