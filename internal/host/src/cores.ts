// How many cores a process may keep busy. Node 20's `availableParallelism` ignores a container's quota of CPU time.

import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { posix } from "node:path";

/** Gives a file's text, or "" where there is none. */
export type ReadFile = (path: string) => string;

function readIfThere(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** A control group and those above it, all of whose quotas apply. Inside a container, only the root may exist. */
function ancestorsOf(group: string): string[] {
  return group === "/" ? [group] : [group, ...ancestorsOf(posix.dirname(group))];
}

/** The lowest quota on this process, in cores; Infinity if there is none. It reads both versions of Linux's cgroups. */
export function quotaOfCores(read: ReadFile): number {
  const quotas = [...read("/proc/self/cgroup").matchAll(/^\d+:(|(?:.*,)?cpu(?:,.*)?):(\/.*)$/gm)].flatMap(
    ([, version1, group]) =>
      ancestorsOf(group as string).map((each) => {
        const file = (name: string) => read(posix.join("/sys/fs/cgroup", version1 ? "cpu" : "", each, name));
        const [time, period] = version1
          ? [file("cpu.cfs_quota_us"), file("cpu.cfs_period_us")]
          : file("cpu.max").split(" ");
        return Number(time) / Number(period);
      }),
  );
  return Math.min(...quotas.filter((quota) => quota > 0));
}

let cores: number | undefined;

export function countCores(): number {
  cores ??= Math.min(availableParallelism(), Math.ceil(quotaOfCores(readIfThere)));
  return cores;
}
