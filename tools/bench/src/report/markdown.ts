// A suite's section of docs/performance.md: one table, and a line that says how it was measured.

import type { GaugeResult, RowResult } from "../harness/contest.ts";
import { HALYARD, type Target } from "../harness/suite.ts";
import { bandwidth, duration, excuse, figure, stalls, threadCount } from "./format.ts";
import { machine } from "./machine.ts";
import { marked, withMarked } from "./markers.ts";
import { parseTable, printTable, type Table } from "./table.ts";
import { describeThreads, recordedThreads, type UsualThreads, usualThreads } from "./threads.ts";
import { boundOf, compare, gaugeVerdict, rowVerdicts } from "./verdicts.ts";

const OTHERS = "Others";
const STALLS = "Stall: median, 99th percentile";

/** What came of a suite. */
export interface SuiteResult {
  readonly name: string;
  /** How many passes its figures are the medians of, if more than one. */
  readonly passes?: number;
  readonly rows: readonly RowResult[];
  readonly gauges: readonly GaugeResult[];
}

/** `page` with the suite's figures in place of its earlier ones. */
export function withFigures(page: string, suite: SuiteResult): string {
  const usual = usualThreads(suite.rows);
  return withMarked(page, suite.name, `\n${printTable(tableOf(suite, usual))}\n\n${caption(suite, usual)} `);
}

/** A row's figures, as the page prints them. */
export interface RecordedRow {
  readonly time: string;
  /** Halyard's speed as a multiple of each peer's, such as "1.5". A peer that is compared by time is left out. */
  readonly speeds: ReadonlyMap<string, string>;
  /** The thread counts of the peers that had another count than Halyard. */
  readonly otherThreads: ReadonlyMap<string, number>;
}

/** Reads back the row that {@link withFigures} wrote under that title, if Halyard has a time in it. */
export function recordedRow(page: string, suite: string, title: string): RecordedRow | undefined {
  const section = marked(page, suite);
  const [heading = [], ...lines] = parseTable(section);
  const cells = lines.find(([first]) => first === title) ?? [];
  const ours = cells[heading.indexOf(HALYARD)] ?? "";
  const [time] = /^[\d.,]+ .?s/.exec(ours) ?? [];
  const named = cells.flatMap((cell, at) => (heading[at] === OTHERS ? cell.split("<br>") : `${heading[at]}: ${cell}`));
  const speeds = new Map<string, string>();
  const otherThreads = new Map<string, number>();
  for (const cell of named.slice(heading.indexOf(HALYARD) + 1)) {
    const [, peer, speed] = /^(.+): \**([\d.,]+)×/.exec(cell) ?? [];
    if (!peer || !speed) continue;
    speeds.set(peer, speed);
    const threads = recordedThreads(peer, cell, section);
    if (threads !== undefined && threads !== recordedThreads(HALYARD, ours, section)) otherThreads.set(peer, threads);
  }
  return time ? { time, speeds, otherThreads } : undefined;
}

function tableOf({ rows, gauges }: SuiteResult, usual: UsualThreads): Table {
  const peers = [...new Set(rows.flatMap(({ timings }) => [...timings.keys()]))].filter((name) => name !== HALYARD);
  // Peers that take part in few rows share a column, so that the table is not mostly empty.
  const rare = peers.filter((name) => rows.filter(({ timings }) => timings.has(name)).length < rows.length / 4);
  const columns = [HALYARD, ...peers.filter((name) => !rare.includes(name))];
  const hasStalls = rows.some(({ timings }) => timings.get(HALYARD)?.stallsMs);
  const lines = rows.map((result) => {
    const others = rare.filter((name) => result.timings.has(name));
    const stallsMs = result.timings.get(HALYARD)?.stallsMs;
    return [
      result.row.title,
      ...columns.map((name) => cellOf(result, name, usual)),
      ...(rare.length > 0 ? [others.map((name) => `${name}: ${cellOf(result, name, usual)}`).join("<br>")] : []),
      stallsMs ? stalls(stallsMs).join(", ") : "",
    ];
  });
  const heading = ["Work", ...columns, ...(rare.length > 0 ? [OTHERS] : []), ...(hasStalls ? [STALLS] : [])];
  return [heading, ...lines, ...gauges.map((result) => [result.gauge.title, gaugeCell(result)])];
}

function cellOf(result: RowResult, contender: string, usual: UsualThreads): string {
  const timing = result.timings.get(contender);
  if (!timing) return "";
  const { trafficBytes } = result.row;
  const figures =
    contender === HALYARD
      ? [duration(timing.medianMs), trafficBytes ? bandwidth(trafficBytes, timing.medianMs) : ""]
      : ratiosTo(contender, timing.medianMs, result);
  const threads = timing.threads === usual.get(contender) ? "" : threadCount(timing.threads);
  return [...figures, threads].filter(Boolean).join(", ");
}

/** The ratio that each target on this peer bounds, and Halyard's speed unless one of them says as much. */
function ratiosTo(peer: string, peerMs: number, { row, timings }: RowResult): string[] {
  const ours = timings.get(HALYARD);
  if (!ours) return [duration(peerMs)];
  const ratios: string[] = [];
  const bounded = new Set<Target["quantity"]>();
  for (const target of row.targets) {
    const comparison = compare(target, timings);
    if (comparison?.peer !== peer) continue;
    const label = target.quantity === "speed" ? "" : `${target.quantity} `;
    ratios.push(judged(`${label}${figure(comparison.ratio)}×`, `${boundOf(target)}${target.ratio}×`, comparison.isMet));
    bounded.add(target.quantity);
  }
  return bounded.has("speed") || bounded.has("time") ? ratios : [`${figure(peerMs / ours.medianMs)}×`, ...ratios];
}

function gaugeCell(result: GaugeResult): string {
  const { measured, outcome } = gaugeVerdict(result);
  if (outcome !== "met" && outcome !== "missed") return measured;
  return judged(measured, `≤${result.gauge.atMost}`, outcome === "met");
}

const judged = (measured: string, aim: string, isMet: boolean): string =>
  isMet ? `${measured} (met ${aim})` : `**${measured} (missed ${aim})**`;

function caption({ name, passes = 1, rows }: SuiteResult, usual: UsualThreads): string {
  const notes = rows.flatMap(({ timings, absences }) => [
    ...[...timings.values()].flatMap(({ note }) => note ?? []),
    ...[...absences].map(([contender, absence]) => `${contender} ${excuse(absence)}`),
  ]);
  const unjudged = rows.flatMap(rowVerdicts).filter(({ outcome }) => outcome === "not measured");
  const facts = [
    machine(),
    describeThreads(usual),
    ...notes,
    ...unjudged.map(({ target }) => `${target} not measured`),
  ];
  const command = `pnpm bench ${name}${passes > 1 ? ` --passes ${passes}` : ""}`;
  return `\`${command}\` on ${[...new Set(facts)].filter(Boolean).join("; ")}.`;
}
