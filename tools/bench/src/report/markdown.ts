import { availableParallelism, cpus } from "node:os";
import type { GaugeResult, RowResult } from "../harness/contest.ts";
import { HALYARD } from "../harness/suite.ts";
import { bandwidth, duration, excuse, figure, threadCount } from "./format.ts";
import { gaugeVerdict, rowVerdicts, type Verdict } from "./verdicts.ts";

/** What came of a suite. */
export interface SuiteResult {
  readonly name: string;
  /** How many passes its figures are the medians of, if more than one. */
  readonly passes?: number;
  readonly rows: readonly RowResult[];
  readonly gauges: readonly GaugeResult[];
}

/** The hardware and the runtime. */
export const machine = (): string =>
  `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${process.platform} ${process.arch}, Node ${process.versions.node}`;

/** `page` with the suite's figures between its two markers, which are added at the end if it has none. */
export function withFigures(page: string, suite: SuiteResult): string {
  const [open, close] = [`<!-- figures: ${suite.name} -->`, `<!-- end of figures: ${suite.name} -->`];
  const block = [open, ...paragraphs(suite), close].join("\n\n");
  const [start, end] = [page.indexOf(open), page.indexOf(close)];
  if (start < 0 && end < 0) return `${page}\n## ${suite.name}\n\n${block}\n`;
  if (start < 0 || end < start) throw new Error(`the page needs ${open} and then ${close}`);
  return page.slice(0, start) + block + page.slice(end + close.length);
}

function paragraphs({ name, passes = 1, rows, gauges }: SuiteResult): string[] {
  const verdicts = [
    ...rows.flatMap((result) => rowVerdicts(result).map((verdict, i) => cells(i ? "" : result.row.title, verdict))),
    ...gauges.map((result) => cells(result.gauge.title, gaugeVerdict(result))),
  ];
  const notes = rows.flatMap(({ timings, absences }) => [
    ...[...timings.values()].flatMap(({ note }) => note ?? []),
    ...[...absences].map(([contender, absence]) => `${contender} ${excuse(absence)}`),
  ]);
  return [
    timesTable(rows),
    table(["Work", "Target", "Measured", "Outcome"], verdicts),
    `\`pnpm bench ${name}${passes > 1 ? ` --passes ${passes}` : ""}\` on ${[machine(), ...new Set(notes)].join("; ")}.`,
  ].filter(Boolean);
}

function timesTable(rows: readonly RowResult[]): string {
  const contenders = [...new Set(rows.flatMap(({ timings }) => [...timings.keys()]))];
  // Contenders that take part in few rows share a last column, so that the table is not mostly dashes.
  const rare = contenders.filter((name) => rows.filter(({ timings }) => timings.has(name)).length < rows.length / 4);
  const columns = contenders.filter((name) => !rare.includes(name));
  const lines = rows.map((result) => {
    const others = rare.filter((name) => result.timings.has(name)).map((name) => `${name}: ${timeCell(result, name)}`);
    const last = rare.length > 0 ? [others.join("<br>") || "–"] : [];
    return [result.row.title, ...columns.map((name) => timeCell(result, name)), ...last];
  });
  return table(["Work", ...columns, ...(rare.length > 0 ? ["Others"] : [])], lines);
}

function timeCell({ row, timings }: RowResult, contender: string): string {
  const [timing, ours] = [timings.get(contender), timings.get(HALYARD)];
  if (!timing) return "–";
  const ratio = ours && ours !== timing ? ` (${figure(timing.medianMs / ours.medianMs)}×)` : "";
  const time = duration(timing.medianMs) + ratio;
  const fastest = [...timings.values()].every(({ medianMs }) => medianMs >= timing.medianMs);
  const details = [threadCount(timing), row.trafficBytes && bandwidth(row.trafficBytes, timing.medianMs)];
  return [fastest ? `**${time}**` : time, details.filter(Boolean).join(", ")].filter(Boolean).join("<br>");
}

function cells(title: string, { target, measured, outcome }: Verdict): string[] {
  return [title, target, measured, outcome === "missed" ? "**missed**" : outcome];
}

function table(heading: readonly string[], lines: readonly (readonly string[])[]): string {
  if (lines.length === 0) return "";
  const escaped = (cell: string): string => cell.replace(/\||(?<=\w)\*(?=\w)/g, "\\$&");
  return [heading, heading.map(() => "---"), ...lines].map((line) => `| ${line.map(escaped).join(" | ")} |`).join("\n");
}
