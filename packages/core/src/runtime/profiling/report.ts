/** Where a device's time went. */
export interface Profile {
  /** One row for each kernel name or kind of transfer, with the slowest first. */
  readonly rows: readonly { name: string; calls: number; milliseconds: number }[];
  /** Chrome's trace event format, which Perfetto opens: a track for each stream. */
  readonly trace: { traceEvents: readonly object[] };
  /** The rows as a table, for printing. */
  toString(): string;
}

/** One command, timed. */
export interface Span {
  readonly name: string;
  /** The name of its stream. */
  readonly track: string;
  readonly grid: readonly number[] | undefined;
  readonly startMs: number;
  readonly milliseconds: number;
}

type Row = Profile["rows"][number];

function rowsOf(spans: readonly Span[]): Row[] {
  const rows = new Map<string, Row>();
  for (const { name, milliseconds } of spans) {
    const row = rows.get(name) ?? { name, calls: 0, milliseconds: 0 };
    row.calls++;
    row.milliseconds += milliseconds;
    rows.set(name, row);
  }
  return [...rows.values()].sort((a, b) => b.milliseconds - a.milliseconds);
}

function tableOf(rows: readonly Row[]): string {
  const total = rows.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
  const heading = ["command", "calls", "total ms", "ms a call", "share"];
  const lines = rows.map(({ name, calls, milliseconds }) => [
    name,
    `${calls}`,
    milliseconds.toFixed(3),
    (milliseconds / calls).toFixed(3),
    `${Math.round((100 * milliseconds) / total || 0)}%`,
  ]);
  const widths = heading.map((title, column) =>
    lines.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), title.length),
  );
  const padded = (cell: string, column: number) => cell[column === 0 ? "padEnd" : "padStart"](widths[column] as number);
  return [heading, ...lines].map((line) => line.map(padded).join("  ")).join("\n");
}

function eventsOf(spans: readonly Span[], device: string): object[] {
  const tracks = new Map([...new Set(spans.map(({ track }) => track))].map((name, position) => [name, position + 1]));
  // A microsecond early, as Chromium leaves out what starts at 0.
  const originMs = spans.reduce((least, { startMs }) => Math.min(least, startMs), Infinity) - 0.001;
  // In whole nanoseconds, as a viewer drops a span that rounding has made overlap the next.
  const nanosecondsAt = (milliseconds: number) => Math.round(1e6 * (milliseconds - originMs));
  return [
    { ph: "M", name: "process_name", pid: 1, tid: 0, args: { name: device } },
    ...[...tracks].map(([name, tid]) => ({ ph: "M", name: "thread_name", pid: 1, tid, args: { name } })),
    ...spans.map(({ name, track, grid, startMs, milliseconds }) => ({
      ph: "X",
      name,
      cat: grid ? "launch" : "other",
      pid: 1,
      tid: tracks.get(track),
      ts: nanosecondsAt(startMs) / 1000,
      dur: (nanosecondsAt(startMs + milliseconds) - nanosecondsAt(startMs)) / 1000,
      args: grid ? { grid } : {},
    })),
  ];
}

export function profileOf(spans: readonly Span[], device: string): Profile {
  const rows = rowsOf(spans);
  return { rows, trace: { traceEvents: eventsOf(spans, device) }, toString: () => tableOf(rows) };
}
