import { HalyardError } from "@halyard/core";

const LIMITS = {
  "bytes of .npy header": 2 ** 20,
  /** The format's own limit. An index has the same. */
  "bytes of JSON header": 100_000_000,
  "bytes of GGUF header": 100_000_000,
  /** A vocabulary of 250,000 tokens has about a million. */
  "GGUF values": 4_000_000,
  "GGUF keys": 250_000,
  "levels of nesting": 32,
  tensors: 250_000,
  /**
   * Two bytes of JSON can become an array or an object of 50 in memory, so the limit on bytes is not enough. These
   * three leave room for the most tensors, of the most dimensions, and as many entries of metadata.
   */
  "JSON values": 4_000_000,
  "JSON arrays and objects": 1_000_000,
  "JSON keys": 1_500_000,
  /** A Tensor's. */
  dimensions: 8,
} as const;

export const limitOf = (things: keyof typeof LIMITS): number => LIMITS[things];

/** Refuses a count that is past the limit for such things. */
export function checkLimit(where: string, count: number, things: keyof typeof LIMITS): void {
  if (count <= LIMITS[things]) return;
  throw new HalyardError("LIMIT_EXCEEDED", `${where}: ${count} ${things} are past the limit of ${LIMITS[things]}`);
}
