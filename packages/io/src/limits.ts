import { HalyardError } from "@halyard/core";

const LIMITS = {
  "bytes of .npy header": 2 ** 20,
  /** The format's own limit. An index has the same. */
  "bytes of JSON header": 100_000_000,
  "levels of nesting": 32,
  tensors: 250_000,
  /** A Tensor's. */
  dimensions: 8,
} as const;

/** Refuses a count that is past the limit for such things. */
export function checkLimit(where: string, count: number, things: keyof typeof LIMITS): void {
  if (count <= LIMITS[things]) return;
  throw new HalyardError("LIMIT_EXCEEDED", `${where}: ${count} ${things} are past the limit of ${LIMITS[things]}`);
}
