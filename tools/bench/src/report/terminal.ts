import type { GaugeResult, RowResult } from "../harness/contest.ts";
import { HALYARD } from "../harness/suite.ts";
import { bandwidth, duration, excuse, figure, stalls, threadCount } from "./format.ts";
import { gaugeVerdict, rowVerdicts, type Verdict } from "./verdicts.ts";

/** A line for each contender, one for Halyard's stalls, then one for each target. */
export function rowLines(result: RowResult): string[] {
  const { row, timings, absences } = result;
  const ours = timings.get(HALYARD);
  const width = Math.max(16, ...Object.keys(row.contenders).map((name) => name.length));
  const timed = [...timings].map(([name, timing]) =>
    [
      name.padEnd(width),
      duration(timing.medianMs).padStart(8),
      `±${Math.round(timing.spread * 50)}%`.padEnd(5),
      threadCount(timing.threads).padEnd(10),
      ...(row.trafficBytes ? [bandwidth(row.trafficBytes, timing.medianMs).padStart(10)] : []),
      ours && ours !== timing ? `Halyard is ${figure(timing.medianMs / ours.medianMs)}× as fast` : (timing.note ?? ""),
    ].join("  "),
  );
  const absent = [...absences].map(([name, absence]) => `${name.padEnd(width)}  ${excuse(absence)}`);
  const judged = rowVerdicts(result).filter(({ outcome }) => outcome !== "not measured");
  const stalled = ours?.stallsMs ? [stallLine(ours.stallsMs)] : [];
  return [...timed, ...absent, ...stalled, ...judged.map(verdictLine)].map((line) => `  ${line}`.trimEnd());
}

/** A gauge's reading, beside its bound. */
export const gaugeLines = (result: GaugeResult): string[] => [`  ${verdictLine(gaugeVerdict(result))}`];

function stallLine(stallsMs: readonly number[]): string {
  const [median, percentile99] = stalls(stallsMs);
  return `event-loop stall over ${stallsMs.length} runs: median ${median}, 99th percentile ${percentile99}`;
}

function verdictLine({ target, measured, outcome }: Verdict): string {
  return target ? `${outcome === "missed" ? "MISSED" : outcome.padEnd(6)}  ${target}: ${measured}` : measured;
}
