import { expect, test } from "vitest";
import { quotaOfCores } from "../src/cores.ts";

const ROOT = "/sys/fs/cgroup";

test.each([
  ["no cgroups", {}, Infinity],
  ["no quota", { "/proc/self/cgroup": "0::/\n", [`${ROOT}/cpu.max`]: "max 100000\n" }, Infinity],
  ["a container", { "/proc/self/cgroup": "0::/\n", [`${ROOT}/cpu.max`]: "200000 100000\n" }, 2],
  [
    "a parent group's quota",
    {
      "/proc/self/cgroup": "0::/a/b\n",
      [`${ROOT}/a/b/cpu.max`]: "max 100000\n",
      [`${ROOT}/a/cpu.max`]: "50000 100000\n",
    },
    0.5,
  ],
  [
    "version 1, in a container that sees the host's path",
    {
      "/proc/self/cgroup": "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n",
      [`${ROOT}/cpu/cpu.cfs_quota_us`]: "300000\n",
      [`${ROOT}/cpu/cpu.cfs_period_us`]: "100000\n",
    },
    3,
  ],
  [
    "version 1 with no quota",
    {
      "/proc/self/cgroup": "4:cpu:/\n",
      [`${ROOT}/cpu/cpu.cfs_quota_us`]: "-1\n",
      [`${ROOT}/cpu/cpu.cfs_period_us`]: "100000\n",
    },
    Infinity,
  ],
])("the quota of cores with %s", (_, files, expected) => {
  expect(quotaOfCores((path) => files[path] ?? "")).toBe(expected);
});
