// What every library is asked to do. Each contender gets this as JSON.

import { DEVIATION, MEAN } from "preprocess";

/** How often each row's operation is repeated between two synchronisations. */
const REPEATS = {
  copy: 20,
  saxpy: 20,
  fill: 20,
  cast: 20,
  pinnedUpload: 8,
  pinnedDownload: 8,
  pageableUpload: 4,
  pageableDownload: 4,
  tinyLaunch: 20_000,
  graphReplay: 500,
  cachedAllocation: 20_000,
  preprocess: 500,
  sum: 20,
  softmax: 20,
  norm: 20,
  matvec: 20,
  transpose: 20,
  byteCast: 20,
  product: 5,
};

/** One operation of the benchmark. */
export type Row = keyof typeof REPEATS;

/** The sizes and counts of one run. */
export interface Plan {
  /** The float32 values of the bandwidth rows. */
  readonly values: number;
  /** The sides of the square matrices of the formulas, and of the product. */
  readonly side: number;
  readonly productSide: number;
  readonly transferBytes: number;
  readonly allocationBytes: number;
  /** How many tiny launches a graph has, each from one tensor to the next. */
  readonly graphLaunches: number;
  readonly frame: {
    width: number;
    height: number;
    size: number;
    mean: readonly number[];
    deviation: readonly number[];
  };
  /** The median of this many counts, after one to warm up. */
  readonly rounds: number;
  readonly repeats: Readonly<Record<Row, number>>;
}

/** A contender's seconds for one operation of each row that it has. */
export type Seconds = Partial<Record<Row, number>>;

/** A `small` plan only shows that everything runs: its figures mean nothing. */
export function makePlan(small: boolean): Plan {
  const repeats = Object.entries(REPEATS).map(([row, count]) => [row, small ? 2 : count]);
  return {
    values: small ? 2 ** 16 : 2 ** 28,
    side: small ? 2 ** 8 : 2 ** 13,
    productSide: small ? 2 ** 6 : 2 ** 12,
    transferBytes: small ? 2 ** 20 : 2 ** 28,
    allocationBytes: 2 ** 20,
    graphLaunches: 100,
    frame: { width: 1920, height: 1080, size: small ? 64 : 640, mean: MEAN, deviation: DEVIATION },
    rounds: small ? 1 : 7,
    repeats: Object.fromEntries(repeats),
  };
}
