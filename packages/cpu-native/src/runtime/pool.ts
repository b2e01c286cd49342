// A device's threads, from the JavaScript side: what is worth handing to them, in what chunks, and what they report.

import type { Addon, Id } from "./addon.ts";

// Costs are bounds in nanoseconds, and most work takes several times less.
/** Work below this cost takes about as long to hand over as to run. */
const TRIVIAL_COST = 10e3;
/** Work below this cost is done before a thread could have woken and answered. */
const SMALL_COST = 400e3;
/** Small work past this cost in one turn of the event loop is a chain, which is worth waking the threads for. */
const CHAIN_COST = 2e6;
/** A chunk costs more than it takes to claim one, and little enough that other streams soon get their turn. */
const CHUNK_COSTS = { least: 40e3, most: 20e6 };
/** Where the cost has no bound, the data decides it, and units may differ widely. Each thread then gets so many chunks. */
const UNEVEN_CHUNKS = 32;

/** Taken now, as a test's fake timers may later replace it. */
const { setImmediate } = globalThis;

/** Called with the time, on the addon's clock, at which a stream came to a mark. It must not throw. */
export type Arrival = (milliseconds: number) => void;

export class Pool {
  readonly addon: Addon;
  readonly id: Id;
  readonly #threads: number;
  readonly #arrivals = new Map<number, Arrival>();
  #lastMark = 0;
  #costOfTurn = 0;

  constructor(addon: Addon, threads: number) {
    this.addon = addon;
    this.#threads = threads;
    this.id = addon.createDevice(threads, (mark, milliseconds) => {
      const arrival = this.#arrivals.get(mark);
      this.#arrivals.delete(mark);
      arrival?.(milliseconds);
    });
  }

  /** Whether work of this cost had best run on the calling thread. It is then counted as done there. */
  isSmall(cost: number): boolean {
    if (cost <= TRIVIAL_COST) return true;
    if (cost > SMALL_COST || this.#costOfTurn > CHAIN_COST) return false;
    if (this.#costOfTurn === 0) setImmediate(this.#endTurn).unref();
    this.#costOfTurn += cost;
    return true;
  }

  readonly #endTurn = (): void => {
    this.#costOfTurn = 0;
  };

  /** The fewest units that a thread takes at once. */
  leastChunk(units: number, cost: number): number {
    return Math.max(Math.floor(units * Math.min(CHUNK_COSTS.least / cost, 1)), 1);
  }

  /** The most. */
  mostChunk(units: number, cost: number): number {
    const share = cost === Infinity ? 1 / (UNEVEN_CHUNKS * this.#threads) : Math.min(CHUNK_COSTS.most / cost, 1);
    return Math.ceil(units * share);
  }

  mark(stream: Id, pauses: boolean, arrival: Arrival): void {
    this.#arrivals.set(++this.#lastMark, arrival);
    this.addon.mark(stream, this.#lastMark, pauses);
  }
}
