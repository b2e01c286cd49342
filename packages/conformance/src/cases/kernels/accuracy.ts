// How far a device's float32 functions may be from the true value.

import type { Device } from "@halyard/core";
import { check } from "../../harness/assert.ts";
import type { CaseContext } from "../../harness/context.ts";
import { evaluate, pairsOf } from "./evaluate.ts";

/** The operations whose results may differ between devices. */
export type InexactOp = "div" | "sqrt" | "exp" | "log" | "sin" | "cos" | "tanh" | "pow";

/** WGSL promises less than IEEE 754: no NaN, infinities, subnormals or signed zeros, and looser functions. */
export function runsWgsl(device: Device): boolean {
  return device.info.platform === "webgpu";
}

/** Their sums and products fall above, below and halfway between neighbouring float32 values. */
const ROUNDING_PROBES = pairsOf([2 ** 24, 2 ** 24 + 2, -(2 ** 24), 0.5, 1, 1.5, -3, Math.fround(0.1)]);

/**
 * Whether a case may rely on float32 sums and products being rounded to nearest, with ties to even. WGSL also allows
 * the other neighbour, so there this tries single operations, which leave a compiler nothing to regroup.
 */
export async function owesNearestRounding(t: CaseContext): Promise<boolean> {
  if (!runsWgsl(t.device)) return true;
  const [sums, products] = await evaluate(t, ["float32", "float32"], ROUNDING_PROBES, [
    (a, b) => a.add(b),
    (a, b) => a.mul(b),
  ]);
  return ROUNDING_PROBES.every(
    ([a, b], index) => sums?.[index] === Math.fround(a + b) && products?.[index] === Math.fround(a * b),
  );
}

/** Skips a case whose right result depends on that rounding, on a device that rightly rounds another way. */
export async function requireNearestRounding(t: CaseContext): Promise<void> {
  if (!(await owesNearestRounding(t))) t.skip("the device does not round to nearest even, and WGSL does not ask it to");
}

/** The largest error allowed where the true result is `expected`. */
function allowedError(device: Device, op: InexactOp, expected: number): number {
  const ulp = 2 ** (Math.floor(Math.log2(Math.abs(expected))) - 23);
  if (op === "pow") return Math.abs(expected) * (runsWgsl(device) ? 1e-4 : 1e-5);
  if (op === "div" || op === "sqrt") return (op === "div" ? 3 : 5) * ulp;
  if (!runsWgsl(device)) return Math.max(4 * ulp, 1e-6);
  if (op === "exp") return (4 + 2 * Math.abs(Math.log(expected))) * ulp;
  if (op === "log") return Math.max(4 * ulp, 2 ** -21);
  return op === "tanh" ? 2e-5 : 2 ** -11;
}

/** Checks a result against the true value. Past float32's range, either that or its rounding will do. */
export function checkNear(device: Device, op: InexactOp, actual: number, expected: number, what: string): void {
  const allowed = Number.isFinite(expected) ? allowedError(device, op, expected) : 0;
  const near = Object.is(actual, Math.fround(expected)) || Math.abs(actual - expected) <= allowed;
  check(near, `${what} is within ${allowed} of ${expected}, but it is ${actual}`);
}
