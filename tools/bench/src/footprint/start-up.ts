import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { check } from "../harness/check.ts";
import { median } from "../harness/statistics.ts";

const STARTS = 9;

/** The median time of a new process from before its imports to a kernel's result of that length. */
export function startUpMs(platform: "cpu" | "cpu-native", length: number): number {
  const program = fileURLToPath(new URL("first-result.js", import.meta.url));
  function start(): number {
    const { elapsedMs, values } = JSON.parse(
      execFileSync(process.execPath, [program, `${length}`, platform], { encoding: "utf8" }),
    );
    check(values, { values: [42] });
    return elapsedMs;
  }
  return median(Array.from({ length: STARTS }, start));
}
