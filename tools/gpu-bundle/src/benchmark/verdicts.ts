import type { Plan, Row, Seconds } from "./plan.ts";

/** Bytes read and written for each value. The cast is from float32 to float16. */
const BYTES_PER_VALUE = { copy: 8, saxpy: 12, fill: 4, cast: 6 } as const;
const LEAST_SHARE_OF_BANDWIDTH = 0.9;
/** The same for each value of a formula's matrix. */
const BYTES_PER_FORMULA_VALUE = { sum: 4, softmax: 8, norm: 8, matvec: 2, transpose: 8, byteCast: 5 } as const;
const LEAST_FORMULA_SHARE_OF_BANDWIDTH = 0.8;
const LEAST_SHARE_OF_PYTORCH: Partial<Record<Row, number>> = {
  pinnedUpload: 0.95,
  pinnedDownload: 0.95,
  pageableUpload: 1,
  pageableDownload: 1,
  tinyLaunch: 1,
  graphReplay: 1,
  cachedAllocation: 1,
  preprocess: 2,
  sum: 1,
  softmax: 1,
  norm: 1,
  matvec: 1,
  transpose: 1,
  byteCast: 1,
  // PyTorch's is cuBLAS's, with TF32 off.
  product: 0.7,
};

/** Halyard's speed on one row, as a multiple of `against`. */
export interface Verdict {
  readonly row: Row;
  readonly against: "device-to-device bandwidth" | "PyTorch";
  readonly target: number;
  /** Both are null where either side was not measured. */
  readonly ratio: number | null;
  readonly met: boolean | null;
}

/** Holds the figures against the targets. The card's bandwidth is that of the fastest copy, whoever made it. */
export function judge(
  results: { halyard?: Seconds; pytorch?: Seconds; cupy?: Seconds },
  plan: Pick<Plan, "values" | "side">,
): Verdict[] {
  const verdict = (row: Row, against: Verdict["against"], target: number, theirs: number | undefined): Verdict => {
    const ours = results.halyard?.[row];
    const ratio = ours === undefined || theirs === undefined ? null : theirs / ours;
    return { row, against, target, ratio, met: ratio === null ? null : ratio >= target };
  };
  const copy = Math.min(...Object.values(results).map((seconds) => seconds?.copy ?? Infinity));
  return [
    ...(["saxpy", "fill", "cast"] as const).map((row) => {
      const atCopySpeed = (copy * BYTES_PER_VALUE[row]) / BYTES_PER_VALUE.copy;
      return verdict(row, "device-to-device bandwidth", LEAST_SHARE_OF_BANDWIDTH, atCopySpeed);
    }),
    ...Object.entries(BYTES_PER_FORMULA_VALUE).map(([row, bytes]) => {
      const atCopySpeed = (copy * bytes * plan.side ** 2) / (BYTES_PER_VALUE.copy * plan.values);
      return verdict(row as Row, "device-to-device bandwidth", LEAST_FORMULA_SHARE_OF_BANDWIDTH, atCopySpeed);
    }),
    ...Object.entries(LEAST_SHARE_OF_PYTORCH).map(([row, target]) =>
      verdict(row as Row, "PyTorch", target, results.pytorch?.[row as Row]),
    ),
  ];
}

/** One line for the terminal. */
export function describeVerdict({ row, against, target, ratio, met }: Verdict): string {
  const figure = ratio === null ? "not measured" : `${ratio.toFixed(2)}× ${against}, ${met ? "met" : "MISSED"}`;
  return `  ${row.padEnd(17)} ${figure} (target ${target}×)`;
}
