import type { Host } from "../host/host.ts";
import type { Run } from "../routines/code.ts";
import type { Routine } from "../routines/routine.ts";
import type { Board } from "./board.ts";
import type { Crew } from "./crew.ts";
import { Executor } from "./executor.ts";
import type { FromWorker } from "./messages.ts";

/** Leaves a page most of each frame's time to answer input and draw, should it need to. */
const SLICE_MILLISECONDS = 2;

/** Where no memory can be shared, the calling thread does the work, in slices between turns of the event loop. */
export class SoloCrew implements Crew {
  readonly #host: Host;
  readonly #executor: Executor;
  readonly #runners = new Map<number, Run>();
  #working = false;
  #scheduled = false;

  constructor(host: Host, board: Board, onMessage: (message: FromWorker) => void) {
    this.#host = host;
    this.#executor = new Executor(board, 1, {
      isCurrent: () => true,
      runnerOf: (id) => this.#runners.get(id) as Run,
      report: onMessage,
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
    const deadline = performance.now() + SLICE_MILLISECONDS;
    while (this.#working && this.#executor.step()) {
      if (performance.now() >= deadline) break;
    }
    if (this.#working) this.work();
  }
}
