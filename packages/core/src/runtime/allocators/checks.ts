import { invalid } from "../../base/checks.ts";
import type { Allocator } from "../../contract/memory.ts";

const METHODS = ["allocate", "deallocate", "owns", "trim"] as const;

export function checkAllocator(value: Allocator, name: string): Allocator {
  if (METHODS.some((method) => typeof value?.[method] !== "function")) {
    throw invalid(name, `an Allocator, with the methods ${METHODS.join(", ")}`, value);
  }
  return value;
}

export function checkAlignment(value: unknown): number {
  if (typeof value !== "number" || value < 1 || value > 2 ** 30 || 2 ** (31 - Math.clz32(value)) !== value) {
    throw invalid("alignment", "a power of two, from 1 to 2^30", value);
  }
  return value;
}
