import type { Absence } from "../harness/contest.ts";
import { median, quantile } from "../harness/statistics.ts";

/** Three significant digits, never in exponent form. */
export const figure = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

/** A time, in the unit that suits it. */
export function duration(ms: number): string {
  if (ms >= 1000) return `${figure(ms / 1000)} s`;
  if (ms >= 1) return `${figure(ms)} ms`;
  return ms >= 1e-3 ? `${figure(ms * 1e3)} µs` : `${figure(ms * 1e6)} ns`;
}

/** Bytes over a time. */
export const bandwidth = (bytes: number, ms: number): string => `${figure(bytes / ms / 1e6)} GB/s`;

/** Empty where the work ran on a GPU. */
export const threadCount = (threads: number | undefined): string =>
  threads === undefined ? "" : `${threads} thread${threads === 1 ? "" : "s"}`;

/** The median of the runs' stalls and their 99th percentile, no finer than a 1 ms timer can tell. */
export const stalls = (stallsMs: readonly number[]): string[] =>
  [median(stallsMs), quantile(stallsMs, 0.99)].map((ms) => `${ms.toFixed(1)} ms`);

/** Why a figure is missing. */
export const excuse = ({ failed, reason }: Absence): string => `${failed ? "FAILED" : "not run"}: ${reason}`;
