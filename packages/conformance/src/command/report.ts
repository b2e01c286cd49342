import { fullName } from "../harness/case.ts";
import type { CaseResult, ConformanceReport } from "../run.ts";

const LABELS = { passed: "ok  ", failed: "FAIL", skipped: "skip" } as const;

function indented(text: string): string {
  return text.replace(/^/gm, "    ");
}

/** One line for a finished case, with the reason for a failure or a skip. */
export function progressLine(result: CaseResult, done: number, total: number): string {
  const position = `${String(done).padStart(String(total).length)}/${total}`;
  const detail = result.reason?.split("\n", 1)[0] ?? `${result.durationMs} ms`;
  return `${position} ${LABELS[result.status]} ${fullName(result)} (${detail})`;
}

/** Each failure in full, then the counts. */
export function summary({ device, seed, passed, failed, skipped, durationMs, results }: ConformanceReport): string {
  const failures = results
    .filter(({ status }) => status === "failed")
    .map((result) => {
      const frames = result.stack?.match(/^\s+at (?!.*\(node:).*$/gm) ?? [];
      return `FAIL ${fullName(result)}\n${indented(result.reason ?? "")}\n${frames.slice(0, 4).join("\n")}`;
    });
  const counts = `${passed} passed, ${failed} failed, ${skipped} skipped`;
  const verdict = `${device.name} (${device.description}): ${counts} in ${(durationMs / 1000).toFixed(1)} s, seed ${seed}`;
  return `\n${[...failures, verdict].join("\n\n")}`;
}
