import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";

/** A virtual machine gives processors of several generations one name, and their family tells them apart. */
function family(): string {
  if (process.platform !== "linux") return "";
  const [, number] = /^cpu family\s*: (\d+)/m.exec(readFileSync("/proc/cpuinfo", "utf8")) ?? [];
  return number ? ` (family ${number})` : "";
}

/** The hardware and the runtime. */
export const machine = (): string =>
  [
    `${cpus()[0]?.model.trim()}${family()}`,
    `${availableParallelism()} cores`,
    `${process.platform} ${process.arch}`,
    `Node ${process.versions.node}`,
  ].join(", ");
