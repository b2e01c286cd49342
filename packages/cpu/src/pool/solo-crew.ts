import { type Host, SLICE_MILLISECONDS, type ThreadListener } from "../host/host.ts";
import type { Run } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import type { Board } from "./board.ts";
import type { Crew } from "./crew.ts";
import { Executor } from "./executor.ts";

/** The calling thread as a crew: it works in slices, between turns of the event loop. */
export class SoloCrew implements Crew {
  readonly #host: Host;
  readonly #executor: Executor;
  readonly #runners = new Map<number, Run>();
  readonly #onSlice: ((busyMilliseconds: number) => void) | undefined;
  #busyMilliseconds = 0;
  #working = false;
  #scheduled = false;

  /** `onSlice` is called after each slice, with the time that all of them have taken. */
  constructor(host: Host, board: Board, listener: ThreadListener, onSlice?: (busyMilliseconds: number) => void) {
    this.#host = host;
    this.#onSlice = onSlice;
    this.#executor = new Executor(board, 1, {
      isCurrent: () => true,
      runnerOf: (id) => this.#runners.get(id) as Run,
      report: (message) => listener.onMessage(message),
    });
  }

  add(id: number, { run }: Routine): void {
    this.#runners.set(id, run);
  }

  remove(id: number): void {
    this.#runners.delete(id);
  }

  work(): void {
    this.#working = true;
    if (!this.#scheduled) this.#host.defer(() => this.#runSlice());
    this.#scheduled = true;
  }

  rest(): void {
    this.#working = false;
  }

  async stop(): Promise<void> {
    this.rest();
  }

  #runSlice(): void {
    this.#scheduled = false;
    const start = performance.now();
    while (this.#working && this.#executor.step()) {
      if (performance.now() - start >= SLICE_MILLISECONDS) break;
    }
    this.#busyMilliseconds += performance.now() - start;
    if (this.#working) this.work();
    this.#onSlice?.(this.#busyMilliseconds);
  }
}
