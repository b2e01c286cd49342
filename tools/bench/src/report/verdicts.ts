import type { GaugeResult, RowResult, Timing } from "../harness/contest.ts";
import { median } from "../harness/statistics.ts";
import { HALYARD, type Target } from "../harness/suite.ts";
import { excuse, figure } from "./format.ts";

const STALL_AIM_MS = 2;

/** A target beside what was measured. */
export interface Verdict {
  readonly target: string;
  readonly measured: string;
  readonly outcome: "met" | "missed" | "not measured" | "";
}

/** One for each of the row's targets, and one for its stalls. */
export function rowVerdicts({ row, timings }: RowResult): Verdict[] {
  const verdicts = row.targets.map((target) => judge(target, timings));
  const stallsMs = timings.get(HALYARD)?.stallsMs;
  if (stallsMs) {
    const longestMs = Math.max(...stallsMs);
    verdicts.push({
      target: `event-loop stall ≤ ${STALL_AIM_MS} ms`,
      measured: `${longestMs.toFixed(1)} ms (median run: ${median(stallsMs).toFixed(1)} ms)`,
      outcome: longestMs <= STALL_AIM_MS ? "met" : "missed",
    });
  }
  return verdicts;
}

/** A gauge with no bound has no outcome. */
export function gaugeVerdict({ gauge: { atMost, unit }, reading }: GaugeResult): Verdict {
  const target = atMost === undefined ? "" : `≤ ${atMost} ${unit}`;
  if (typeof reading !== "number") return { target, measured: excuse(reading), outcome: "not measured" };
  const measured = `${figure(reading)} ${unit}`;
  if (atMost === undefined) return { target, measured, outcome: "" };
  return { target, measured, outcome: reading <= atMost ? "met" : "missed" };
}

function judge({ quantity, ratio, peers }: Target, timings: RowResult["timings"]): Verdict {
  const rival = peers.length === 1 ? peers[0] : `the best of ${peers.join(", ")}`;
  const target = `${quantity} ${quantity === "speed" ? "≥" : "≤"} ${ratio}× ${rival}`;
  const ours = timings.get(HALYARD);
  const [best] = [...timings].filter(([name]) => peers.includes(name)).sort(([, a], [, b]) => a.medianMs - b.medianMs);
  if (!ours || !best) return { target, measured: "", outcome: "not measured" };
  const measured = RATIOS[quantity](ours, best[1]);
  return {
    target,
    measured: `${figure(measured)}×${peers.length === 1 ? "" : ` ${best[0]}`}`,
    outcome: (quantity === "speed" ? measured >= ratio : measured <= ratio) ? "met" : "missed",
  };
}

const RATIOS: Record<Target["quantity"], (ours: Timing, theirs: Timing) => number> = {
  speed: (ours, theirs) => theirs.medianMs / ours.medianMs,
  time: (ours, theirs) => ours.medianMs / theirs.medianMs,
  memory: (ours, theirs) => ours.peakBytes / theirs.peakBytes,
};
