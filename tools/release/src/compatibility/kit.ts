// Runs a conformance kit on a backend, and says how the result falls short of the release.

import { join } from "node:path";
import type { CaseResult, ConformanceCase, ConformanceReport } from "@halyard/conformance";
import { runToEnd } from "../run.ts";
import { ROOT } from "../workspace.ts";

/** A backend, as the kit's command takes it. */
export interface Backend {
  /** A package or a file. */
  readonly module: string;
  readonly args?: readonly string[];
  readonly env?: Record<string, string>;
  /** The reasons for which it skipped cases at the release. Any other skip means that it has lost an ability. */
  readonly skips: RegExp;
}

/** A case that must fail, because the right behaviour has changed on purpose. */
export interface ExpectedFailure {
  /** As "topic: name". */
  readonly case: string;
  /** How it fails, so that the entry cannot hide another fault in the same case. */
  readonly failure: RegExp;
  readonly reason: string;
}

/** The reasons to skip that depend on the runtime, whatever the backend. */
const RUNTIME_SKIPS = /^this runtime has no Float16Array|^the largest grid takes only/;

/** The kit's exit code when a case has failed. */
const CASE_FAILED = 1;

/** The kit starts each complaint that belongs to no case with this, as for an unhandled rejection. */
const COMPLAINT = /^halyard-conformance: /m;

export const fullName = ({ topic, name }: ConformanceCase): string => `${topic}: ${name}`;

/** Runs the kit's `command` in a process of its own. Failed cases are in the report; any other trouble rejects. */
export async function runKit(command: string, { module, args = [], env }: Backend): Promise<ConformanceReport> {
  // The kit looks packages up from its current directory, and this package depends on every backend.
  const place = { cwd: join(ROOT, "tools/release"), env };
  const { exit, output, errors } = await runToEnd(process.execPath, [command, module, "--json", ...args], place);
  if ((exit === 0 || exit === CASE_FAILED) && output !== "" && !COMPLAINT.test(errors)) return JSON.parse(output);
  throw new Error(`the kit on ${module} ended with ${exit}:\n${errors.slice(-4000)}`);
}

/** What a run is held to. */
export interface Expectations {
  readonly skips: RegExp;
  /** The cases that `skips` applies to, by full name. A newer case may need what a released backend never had. */
  readonly releasedCases: ReadonlySet<string>;
  readonly failures: readonly ExpectedFailure[];
}

/** A line for each case that did not go as expected. */
export function regressions(results: readonly CaseResult[], expected: Expectations): string[] {
  const names = new Set(results.map(fullName));
  const unknown = expected.failures.filter((listed) => !names.has(listed.case));
  return [
    ...results.flatMap((result) => {
      const problem = problemOf(result, expected);
      return problem === undefined ? [] : [`"${fullName(result)}" ${problem}`];
    }),
    ...unknown.map((listed) => `"${listed.case}" is listed as failing, but the kit has no such case`),
  ];
}

function problemOf(result: CaseResult, { skips, releasedCases, failures }: Expectations): string | undefined {
  const { status, reason = "" } = result;
  const listed = failures.find((each) => each.case === fullName(result));
  switch (status) {
    case "passed":
      return listed === undefined ? undefined : `is listed as failing, but passes: ${listed.reason}`;
    case "failed":
      return listed?.failure.test(reason) ? undefined : `fails: ${reason}`;
    case "skipped": {
      const allowed = !releasedCases.has(fullName(result)) || skips.test(reason) || RUNTIME_SKIPS.test(reason);
      return allowed ? undefined : `ran at the release, but is now skipped: ${reason}`;
    }
  }
}
