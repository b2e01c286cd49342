import { checkFunction } from "../base/checks.ts";
import { knownOptions } from "../base/slips.ts";
import type { DeviceContext } from "../runtime/device/context.ts";

/**
 * A wrapped handle is borrowed: Halyard never frees it, and calls `release` once, after its last use.
 * Two wraps of one handle are not ordered against each other.
 */
export interface WrapOptions {
  /** Called once, when Halyard has finished with the handle. Free the handle here. */
  release?: () => void;
}

/** The caller's `release`, in a form that never throws. */
export function releaseOf(context: DeviceContext, options: WrapOptions | undefined, known = ["release"]): () => void {
  const { release = () => {} } = knownOptions(options, known, "a wrap method", context);
  checkFunction(release, "release");
  return () => context.guard("a release callback", release);
}
