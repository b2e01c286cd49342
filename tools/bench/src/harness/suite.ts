/** What a suite of benchmarks is made of. The harness does the timing, the checking and the reporting. */

/** The contender that every row has, and that the others are compared with. */
export const HALYARD = "Halyard";
/** A well-written plain loop. */
export const JAVASCRIPT = "JavaScript";

/** Rows and gauges that share a section of docs/performance.md. */
export interface Suite {
  readonly rows: readonly Row[];
  readonly gauges?: readonly Gauge[];
}

/** One piece of work, and everyone who can do it. Defining a row must cost nothing: contenders make its data. */
export interface Row {
  /** What the command line selects it by. */
  readonly name: string;
  readonly title: string;
  /** How many operations one run holds. Times are given for one of them. */
  readonly operations?: number;
  /** The bytes that one run reads plus those that it writes, to give a bandwidth. */
  readonly trafficBytes?: number;
  /** Whether to measure how long Halyard holds up the event loop. */
  readonly watchStalls?: boolean;
  /** Each is set up in a process of its own, so it may set globals, and need not free what it holds. */
  readonly contenders: { readonly [HALYARD]: Contender } & Readonly<Record<string, Contender>>;
  /** The right result after that many runs. Checked after the first run and after the last. */
  expected(runs: number): Expected;
  readonly targets: readonly Target[];
}

/** Sets up one way to do a row's work. Throws {@link Unavailable} where the machine lacks something. */
export type Contender = () => Trial | Promise<Trial>;

/** A contender that is ready to run. */
export interface Trial {
  /** Left out where the work runs on a GPU. */
  readonly threads?: number;
  /** What the report should say of the set-up: a version, an adapter. */
  readonly note?: string;
  /** Does the work once, to its end. This is what is timed. */
  run(): unknown;
  /** The outcome of the latest run. */
  result(): ArrayLike<number> | Promise<ArrayLike<number>>;
  /** The latest run's time, for work that is timed elsewhere, such as in Python. */
  elapsedMs?(): number;
  /** Replaces the row's, for a yardstick that does other work. */
  expected?(runs: number): Expected;
  /** Removes what would outlive the process, such as files. */
  close?(): unknown;
}

/** The part of a trial that is the same on every device. */
export type Work = Pick<Trial, "run" | "result">;

/** A right result. */
export interface Expected {
  readonly values: ArrayLike<number>;
  /** The largest difference that is still right. Default: none. */
  readonly tolerance?: number;
  /** The share of values that may differ by more, for chaotic work. Default: none. */
  readonly outlierShare?: number;
}

/** A bound on Halyard, as a ratio to the fastest of `peers` in the same run. */
export interface Target {
  /** Speed is bounded from below; time and peak memory from above. */
  readonly quantity: "speed" | "time" | "memory";
  readonly ratio: number;
  readonly peers: readonly string[];
}

const target =
  (quantity: Target["quantity"]) =>
  (ratio: number, ...peers: string[]): Target => ({ quantity, ratio, peers });

/** Halyard is at least `ratio` times as fast as the fastest of the peers. */
export const speedAtLeast = target("speed");
/** Halyard takes at most `ratio` times as long as the fastest of the peers. */
export const timeAtMost = target("time");
/** The peak memory of Halyard's process is at most `ratio` times that of the peer's. */
export const memoryAtMost = target("memory");

/** A figure with no peer, such as a size. It is measured in a process of its own. */
export interface Gauge {
  readonly name: string;
  readonly title: string;
  readonly unit: string;
  readonly atMost?: number;
  measure(): Promise<number>;
}

/** The machine lacks what a contender needs. It is reported, and is no failure. */
export class Unavailable extends Error {
  /** The same as a HalyardError's, so that a missing device needs no translation. */
  readonly code = "UNAVAILABLE";
}
