import { HalyardError } from "../../base/error.ts";
import { isContiguous } from "../../base/layout.ts";
import type { BoundArgument, ParameterDefinition } from "../../compiler/launchable.ts";
import { viewsOverlap } from "../memory/transfers.ts";
import type { ArrayArgument } from "./arguments.ts";

type MemoryParameter = Exclude<ParameterDefinition, { kind: "scalar" }>;

/** The `aliases` of a launch. Throws where an output shares memory with an argument that is not the very same view. */
export function findAliases(
  parameters: readonly ParameterDefinition[],
  args: readonly BoundArgument[],
): number[] | undefined {
  let aliases: number[] | undefined;
  for (let later = 1; later < args.length; later++) {
    const b = args[later] as ArrayArgument | number | bigint;
    if (typeof b !== "object") continue;
    for (let earlier = later - 1; earlier >= 0; earlier--) {
      const a = args[earlier] as ArrayArgument | number | bigint;
      if (typeof a !== "object" || !viewsOverlap(a.view, b.view)) continue;
      const first = parameters[earlier] as MemoryParameter;
      const second = parameters[later] as MemoryParameter;
      if (first.kind === "array" && second.kind === "array" && first.dtype === second.dtype && sameElements(a, b)) {
        aliases ??= args.map((_, position) => position);
        aliases[later] = earlier;
      } else if (first.writable || second.writable) {
        const sharing = first.kind === "image" ? "are one image" : "overlap without being the very same view";
        const problem = `the arguments ${first.name} and ${second.name} ${sharing}, and one is an output; pass a copy`;
        throw new HalyardError("INVALID_ARGUMENT", problem);
      }
    }
  }
  return aliases;
}

/** A rank-1 parameter takes a contiguous tensor flat, so contiguous views of the same bytes count as one. */
function sameElements(a: ArrayArgument, b: ArrayArgument): boolean {
  if (a.view.byteOffset !== b.view.byteOffset || a.view.byteLength !== b.view.byteLength) return false;
  if (a === b) return true;
  if (a.shape.length !== b.shape.length) return isContiguous(a) && isContiguous(b);
  return a.shape.every((size, axis) => size === b.shape[axis] && (size === 1 || a.strides[axis] === b.strides[axis]));
}
