import { type DeviceInfo, HalyardError } from "@halyard/core";
import { allCases } from "./cases/index.ts";
import type { ConformanceCase } from "./harness/case.ts";
import { type ConformanceOptions, Session, type Verdict } from "./harness/session.ts";

/** How one case went. It is plain data, which survives JSON. */
export interface CaseResult extends ConformanceCase {
  readonly status: "passed" | "failed" | "skipped";
  /** Why it failed, or why it was skipped. */
  readonly reason?: string;
  /** Where it failed. */
  readonly stack?: string;
  readonly durationMs: number;
}

/** How a run went. It is plain data, which survives JSON. */
export interface ConformanceReport {
  /** The device that was tested. */
  readonly device: DeviceInfo;
  /** The seed that repeats this run. */
  readonly seed: number;
  /** How many cases passed. */
  readonly passed: number;
  /** How many cases failed. */
  readonly failed: number;
  /** How many cases were skipped. */
  readonly skipped: number;
  readonly durationMs: number;
  /** One for each case that the filter chose. */
  readonly results: readonly CaseResult[];
}

/** The options of `runConformance`. */
export interface RunOptions extends ConformanceOptions {
  /** Called after each case, with how many are done and how many there are. */
  onResult?: (result: CaseResult, done: number, total: number) => void;
}

function asData(verdict: Verdict): Pick<CaseResult, "status" | "reason" | "stack"> {
  if (verdict.status !== "failed") return verdict;
  const { status, error } = verdict;
  if (!(error instanceof Error)) return { status, reason: String(error) };
  const reason = error instanceof HalyardError ? `${error.code}: ${error.message}` : error.message;
  return { status, reason, stack: error.stack };
}

function millisecondsSince(start: number): number {
  return Math.round(performance.now() - start);
}

/**
 * Runs the cases with no test framework, in Node or in a browser. Failed cases are in the report: this rejects only
 * for bad options, or for a device that cannot be opened or closed.
 */
export async function runConformance(options: RunOptions): Promise<ConformanceReport> {
  const session = new Session(options);
  const selected = session.select(allCases);
  const runStart = performance.now();
  try {
    const { info } = await session.first();
    if (options.secondDevice !== undefined) await session.second();
    const results: CaseResult[] = [];
    const counts = { passed: 0, failed: 0, skipped: 0 };
    for (const entry of selected) {
      const { topic, name, needs } = entry;
      const start = performance.now();
      const outcome = asData(await session.run(entry));
      const result = { topic, name, needs, ...outcome, durationMs: millisecondsSince(start) };
      results.push(result);
      counts[result.status]++;
      options.onResult?.(result, results.length, selected.length);
    }
    return { device: info, seed: session.seed, ...counts, durationMs: millisecondsSince(runStart), results };
  } finally {
    await session.close();
  }
}
