import type { GaugeResult, RowResult, Timing } from "../harness/contest.ts";
import { HALYARD, type Target } from "../harness/suite.ts";
import { excuse, figure } from "./format.ts";

/** A target beside what was measured. */
export interface Verdict {
  readonly target: string;
  readonly measured: string;
  readonly outcome: "met" | "missed" | "not measured" | "";
}

/** Halyard beside the fastest of a target's peers, in the target's quantity. */
export interface Comparison {
  readonly peer: string;
  readonly ratio: number;
  readonly isMet: boolean;
}

/** One for each of the row's targets. */
export const rowVerdicts = ({ row, timings }: RowResult): Verdict[] =>
  row.targets.map((target) => judge(target, timings));

/** A gauge with no bound has no outcome. */
export function gaugeVerdict({ gauge: { atMost, unit }, reading }: GaugeResult): Verdict {
  const target = atMost === undefined ? "" : `≤ ${atMost} ${unit}`;
  if (typeof reading !== "number") return { target, measured: excuse(reading), outcome: "not measured" };
  const measured = `${figure(reading)} ${unit}`;
  if (atMost === undefined) return { target, measured, outcome: "" };
  return { target, measured, outcome: reading <= atMost ? "met" : "missed" };
}

/** The side from which a target bounds its ratio. */
export const boundOf = ({ quantity }: Target): string => (quantity === "speed" ? "≥" : "≤");

/** Undefined unless Halyard and one of the target's peers have figures. */
export function compare(
  { quantity, ratio: aim, peers }: Target,
  timings: RowResult["timings"],
): Comparison | undefined {
  const ours = timings.get(HALYARD);
  const [best] = [...timings].filter(([name]) => peers.includes(name)).sort(([, a], [, b]) => a.medianMs - b.medianMs);
  if (!ours || !best) return undefined;
  const ratio = RATIOS[quantity](ours, best[1]);
  return { peer: best[0], ratio, isMet: quantity === "speed" ? ratio >= aim : ratio <= aim };
}

function judge(aim: Target, timings: RowResult["timings"]): Verdict {
  const { quantity, ratio, peers } = aim;
  const rival = peers.length === 1 ? peers[0] : `the best of ${peers.join(", ")}`;
  const target = `${quantity} ${boundOf(aim)} ${ratio}× ${rival}`;
  const comparison = compare(aim, timings);
  if (!comparison) return { target, measured: "", outcome: "not measured" };
  return {
    target,
    measured: `${figure(comparison.ratio)}×${peers.length === 1 ? "" : ` ${comparison.peer}`}`,
    outcome: comparison.isMet ? "met" : "missed",
  };
}

const RATIOS: Record<Target["quantity"], (ours: Timing, theirs: Timing) => number> = {
  speed: (ours, theirs) => theirs.medianMs / ours.medianMs,
  time: (ours, theirs) => ours.medianMs / theirs.medianMs,
  memory: (ours, theirs) => ours.peakBytes / theirs.peakBytes,
};
