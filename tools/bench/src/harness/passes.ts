// One result from several passes. A shared machine's slow spells outlast a row's rounds, but seldom a whole pass.

import type { GaugeResult, RowResult, Timing } from "./contest.ts";

/** The item with the median measure, or the higher of the middle two. There is at least one. */
function middle<T>(items: readonly T[], measure: (item: T) => number): T {
  return items.toSorted((a, b) => measure(a) - measure(b))[items.length >> 1] as T;
}

function typicalTiming(timings: readonly Timing[]): Timing {
  // A percentile is about the rare runs, so no pass's are set aside.
  const stallsMs = timings.flatMap((timing) => timing.stallsMs ?? []);
  return { ...middle(timings, ({ medianMs }) => medianMs), ...(stallsMs.length > 0 && { stallsMs }) };
}

/** Each contender's median pass, with the stalls of all. One that dropped out of any pass has no figures. */
export function typicalRow(passes: readonly RowResult[]): RowResult {
  const { row, timings } = passes[0] as RowResult;
  // Of two entries for a contender the later stays, so failures go last.
  const entries = passes.flatMap((pass) => [...pass.absences]);
  const absences = new Map(entries.toSorted(([, a], [, b]) => Number(a.failed) - Number(b.failed)));
  const present = [...timings.keys()].filter((name) => !absences.has(name));
  const typical = (name: string): Timing => typicalTiming(passes.map((pass) => pass.timings.get(name) as Timing));
  return { row, absences, timings: new Map(present.map((name) => [name, typical(name)])) };
}

/** The median reading, unless some pass has none. */
export function typicalGauge(passes: readonly GaugeResult[]): GaugeResult {
  const absent = passes.find(({ reading }) => typeof reading !== "number");
  return absent ?? middle(passes, ({ reading }) => reading as number);
}
