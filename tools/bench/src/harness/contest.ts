import { ContenderProcess } from "./contender-process.ts";
import { median, quantile } from "./statistics.ts";
import { type Gauge, HALYARD, type Row, Unavailable } from "./suite.ts";

/** How to run a contest. */
export interface Plan {
  /** The module that contenders' processes run. */
  readonly entry: URL;
  readonly warmUpMs: number;
  /** In each round every contender has one turn, so that a slow spell of the machine falls on all alike. */
  readonly rounds: number;
  readonly turnMs: number;
  /** How many further runs are watched for stalls, in a row that asks for it. With 0, none is reported. */
  readonly stallRuns: number;
  /** Whether a peer takes part. */
  admits(peer: string): boolean;
}

/** A contender's figures, from runs whose result was right. */
export interface Timing {
  /** For one of the row's operations. */
  readonly medianMs: number;
  /** The interquartile range, as a share of the median. */
  readonly spread: number;
  readonly peakBytes: number;
  readonly threads?: number;
  readonly note?: string;
  /** For each watched run, the longest that it held up the event loop. */
  readonly stallsMs?: readonly number[];
}

/** Why there is no figure. */
export interface Absence {
  readonly reason: string;
  /** False where the machine only lacks something. */
  readonly failed: boolean;
}

/** What came of a row, by contender. */
export interface RowResult {
  readonly row: Row;
  readonly timings: ReadonlyMap<string, Timing>;
  readonly absences: ReadonlyMap<string, Absence>;
}

/** What came of a gauge. */
export interface GaugeResult {
  readonly gauge: Gauge;
  readonly reading: number | Absence;
}

interface Entrant extends Pick<Timing, "threads" | "note"> {
  readonly name: string;
  readonly process: ContenderProcess;
  readonly samplesMs: number[];
}

/** Times a row's contenders in turns. One that throws, crashes or gives a wrong result drops out. */
export async function runRow(suite: string, row: Row, plan: Plan): Promise<RowResult> {
  const timings = new Map<string, Timing>();
  const absences = new Map<string, Absence>();
  const entrants = Object.keys(row.contenders)
    .filter((name) => name === HALYARD || plan.admits(name))
    .map((name): Entrant => ({ name, process: new ContenderProcess(plan.entry), samplesMs: [] }));

  async function inTurn(step: (entrant: Entrant) => Promise<unknown>, order = entrants): Promise<void> {
    for (const entrant of order) {
      if (absences.has(entrant.name) || absences.get(HALYARD)?.failed === false) continue;
      await step(entrant).catch((error) => absences.set(entrant.name, absence(error)));
    }
  }

  await inTurn(async (entrant) => {
    Object.assign(entrant, await entrant.process.call("setUp", { suite, name: row.name, contender: entrant.name }));
    await entrant.process.call("warmUp", plan.warmUpMs);
  });
  for (let round = 0; round < plan.rounds; round++) {
    await inTurn(
      async ({ process, samplesMs }) => samplesMs.push(...(await process.call("sample", plan.turnMs))),
      round % 2 === 0 ? entrants : entrants.toReversed(),
    );
  }
  await inTurn(async ({ name, process, samplesMs, threads, note }) => {
    const isWatched = name === HALYARD && row.watchStalls && plan.stallRuns > 0;
    const stallsMs = isWatched ? await process.call("stalls", plan.stallRuns) : undefined;
    const peakBytes = await process.call("peakBytes");
    await process.call("check");
    const medianMs = median(samplesMs) / (row.operations ?? 1);
    const spread = (quantile(samplesMs, 0.75) - quantile(samplesMs, 0.25)) / median(samplesMs);
    timings.set(name, { medianMs, spread, peakBytes, threads, note, stallsMs });
  });
  await Promise.all(entrants.map(({ process }) => process[Symbol.asyncDispose]()));
  return { row, timings, absences };
}

/** Reads a gauge in a fresh process. */
export async function runGauge(suite: string, gauge: Gauge, plan: Plan): Promise<GaugeResult> {
  await using process = new ContenderProcess(plan.entry);
  return { gauge, reading: await process.call("gauge", { suite, name: gauge.name }).catch(absence) };
}

function absence(error: Error): Absence {
  return { reason: error.message, failed: !(error instanceof Unavailable) };
}
