import { parseArgs } from "node:util";
import { type GaugeResult, type Plan, type RowResult, runGauge, runRow } from "./harness/contest.ts";
import { typicalGauge, typicalRow } from "./harness/passes.ts";
import type { Suite } from "./harness/suite.ts";
import { LIBRARIES } from "./peers/names.ts";
import { machine } from "./report/machine.ts";
import type { SuiteResult } from "./report/markdown.ts";
import { record } from "./report/record.ts";
import { gaugeLines, rowLines } from "./report/terminal.ts";
import { gaugeVerdict, rowVerdicts } from "./report/verdicts.ts";
import { loadSuite, suiteNames } from "./suites.ts";

const USAGE = `Usage: pnpm bench [suites or rows…] [options]

A row is chosen by its name, or by the start of it. With none named, everything runs.

  --quick       shorter runs, without stalls or the libraries: Halyard, plain JavaScript and the yardsticks
  --peer NAME   only Halyard and this peer; may be repeated; "none" leaves Halyard alone
  --passes N    run it all N times, and report each contender's median pass
  --write       put the suites' figures into docs/performance.md, its chart and README.md
  --help        this text, and the names of the suites and their rows`;

const ROOT = new URL("../../../", import.meta.url);

/** Of 1,000 runs, ten lie past the 99th percentile, so no single one decides it. */
const FULL = { warmUpMs: 500, rounds: 10, turnMs: 100, stallRuns: 1000 };
const QUICK = { warmUpMs: 150, rounds: 4, turnMs: 50, stallRuns: 0 };

async function main(): Promise<void> {
  const { values: flags, positionals: filters } = parseArgs({
    args: process.argv.slice(2).filter((argument) => argument !== "--"),
    allowPositionals: true,
    options: {
      quick: { type: "boolean" },
      peer: { type: "string", multiple: true },
      passes: { type: "string", default: "1" },
      write: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  const all = await Promise.all(suiteNames.map(async (name) => ({ name, gauges: [], ...(await loadSuite(name)) })));
  if (flags.help) {
    const lines = all.map(({ name, rows, gauges }) => `${name}: ${[...rows, ...gauges].map(nameOf).join(", ")}`);
    return console.log(`${USAGE}\n\n${lines.join("\n")}`);
  }
  if (flags.write && (flags.quick || flags.peer || !filters.every((filter) => suiteNames.includes(filter)))) {
    throw new Error("--write records whole suites in full: leave out --quick, --peer and the names of rows");
  }
  const passes = Number(flags.passes);
  if (!Number.isInteger(passes) || passes < 1) throw new Error(`--passes takes a count, not "${flags.passes}"`);
  const suites = select(all, filters);
  const plan: Plan = {
    entry: new URL("contender.js", import.meta.url),
    ...(flags.quick ? QUICK : FULL),
    admits: flags.peer ? onlyPeers(all, flags.peer) : (peer) => !(flags.quick && LIBRARIES.includes(peer)),
  };

  console.log(machine());
  const runs: SuiteResult[] = [];
  for (let pass = 0; pass < passes; pass++) for (const suite of suites) runs.push(await run(suite, plan));
  const results = suites.map((suite) => typicalOf(suite, runs));
  const rows = results.flatMap((result) => result.rows);
  const gauges = results.flatMap((result) => result.gauges);
  if (passes > 1) {
    console.log(`\nThe medians of ${passes} passes`);
    for (const result of rows) console.log([`\n${headingOf(result.row)}`, ...rowLines(result)].join("\n"));
    for (const result of gauges) console.log([`\n${headingOf(result.gauge)}`, ...gaugeLines(result)].join("\n"));
  }
  const outcomes = [...rows.flatMap(rowVerdicts), ...gauges.map(gaugeVerdict)].map(({ outcome }) => outcome);
  const counts = ["met", "missed", "not measured"].map(
    (kind) => `${outcomes.filter((o) => o === kind).length} ${kind}`,
  );
  console.log(`\nTargets: ${counts.join(", ")}`);

  const absences = [...rows.flatMap((row) => [...row.absences.values()]), ...gauges.map(({ reading }) => reading)];
  const failures = absences.filter((absence) => typeof absence === "object" && absence.failed).length;
  if (failures > 0) throw new Error(`${failures} FAILED above${flags.write ? ", so nothing was written" : ""}`);
  if (flags.write) console.log(`Wrote ${(await record(results, ROOT)).join(", ")}`);
}

type NamedSuite = Required<Suite> & { readonly name: string };

const nameOf = ({ name }: { name: string }): string => name;

const headingOf = ({ name, title }: { name: string; title: string }): string => `${name}: ${title}`;

function select(suites: readonly NamedSuite[], filters: readonly string[]): readonly NamedSuite[] {
  if (filters.length === 0) return suites;
  const matches = (filter: string, suite: string, name: string): boolean =>
    suiteNames.includes(filter) ? filter === suite : name.startsWith(filter);
  for (const filter of filters) {
    if (!suites.some(({ name, rows, gauges }) => [...rows, ...gauges].some((row) => matches(filter, name, row.name)))) {
      throw new Error(`no suite or row is named "${filter}"; --help lists them`);
    }
  }
  const narrowed = suites.map(({ name, rows, gauges }) => {
    const chosen = (row: { name: string }): boolean => filters.some((filter) => matches(filter, name, row.name));
    return { name, rows: rows.filter(chosen), gauges: gauges.filter(chosen) };
  });
  // A suite that did not run must keep its recorded figures.
  return narrowed.filter(({ rows, gauges }) => rows.length + gauges.length > 0);
}

function onlyPeers(suites: readonly NamedSuite[], wanted: readonly string[]): Plan["admits"] {
  const known = [...new Set(suites.flatMap(({ rows }) => rows.flatMap((row) => Object.keys(row.contenders)))), "none"];
  const chosen = wanted.map((name) => {
    const peer = known.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
    if (!peer) throw new Error(`no peer is named "${name}"; there are ${known.join(", ")}`);
    return peer;
  });
  return (peer) => chosen.includes(peer);
}

async function run(suite: NamedSuite, plan: Plan): Promise<SuiteResult> {
  const rows: RowResult[] = [];
  const gauges: GaugeResult[] = [];
  for (const row of suite.rows) {
    console.log(`\n${headingOf(row)}`);
    const result = await runRow(suite.name, row, plan);
    console.log(rowLines(result).join("\n"));
    rows.push(result);
  }
  for (const gauge of suite.gauges) {
    console.log(`\n${headingOf(gauge)}`);
    const result = await runGauge(suite.name, gauge, plan);
    console.log(gaugeLines(result).join("\n"));
    gauges.push(result);
  }
  return { name: suite.name, rows, gauges };
}

function typicalOf({ name, rows, gauges }: NamedSuite, runs: readonly SuiteResult[]): SuiteResult {
  const own = runs.filter((result) => result.name === name);
  return {
    name,
    passes: own.length,
    rows: rows.map((_, index) => typicalRow(own.map((result) => result.rows[index] as RowResult))),
    gauges: gauges.map((_, index) => typicalGauge(own.map((result) => result.gauges[index] as GaugeResult))),
  };
}

await main().catch((error: Error) => {
  console.error(`bench: ${error.message}`);
  process.exitCode = 1;
});
