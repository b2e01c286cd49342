// Thread counts are said once under a table, and in a cell only where they differ from that.

import type { RowResult } from "../harness/contest.ts";
import { HALYARD } from "../harness/suite.ts";
import { threadCount } from "./format.ts";

/** The count that each contender has in most of its rows. One that runs on a GPU has none. */
export type UsualThreads = ReadonlyMap<string, number>;

/** Of two counts that are equally common, the earlier is the usual one. */
export function usualThreads(rows: readonly RowResult[]): UsualThreads {
  const usual = new Map<string, number>();
  for (const name of new Set(rows.flatMap(({ timings }) => [...timings.keys()]))) {
    const counts = rows.flatMap(({ timings }) => timings.get(name)?.threads ?? []);
    const frequency = (count: number): number => counts.filter((other) => other === count).length;
    const [commonest] = counts.toSorted((a, b) => frequency(b) - frequency(a));
    if (commonest !== undefined) usual.set(name, commonest);
  }
  return usual;
}

/** Such as "2 threads, but 1 for JavaScript, NumPy". Empty if no contender has a count. */
export function describeThreads(usual: UsualThreads): string {
  const ours = usual.get(HALYARD);
  // A name such as "on one thread" gives its own count.
  const others = [...usual].filter(([name, count]) => count !== ours && !name.endsWith(" thread"));
  const exceptions = [...new Set(others.map(([, count]) => count))].map((count) => {
    const names = others.filter(([, other]) => other === count).map(([name]) => name);
    return `${ours === undefined ? threadCount(count) : count} for ${names.join(", ")}`;
  });
  return [threadCount(ours), exceptions.join(" and ")].filter(Boolean).join(", but ");
}

/** Reads back a contender's thread count: from its cell, or else from the caption that {@link describeThreads} is in. */
export function recordedThreads(name: string, cell: string, caption: string): number | undefined {
  const [, own] = /, (\d+) threads?$/.exec(cell) ?? [];
  const [, ours, exceptions = ""] = /; (\d+) threads?(?:, but ([^;]+?))?(?:;|\. )/.exec(caption) ?? [];
  const exception = exceptions.split(" and ").find((group) => group.split(/ for |, /).includes(name));
  const count = own ?? exception ?? ours;
  return count === undefined ? undefined : Number.parseInt(count, 10);
}
