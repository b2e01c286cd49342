import { DTYPE_TRAITS } from "../../base/dtype.ts";
import { HalyardError } from "../../base/error.ts";
import { isContiguous } from "../../base/layout.ts";
import { mayShareBytes } from "../../base/overlap.ts";
import type {
  ArrayDefinition,
  BoundArgument,
  MemoryDefinition,
  ParameterDefinition,
} from "../../compiler/launchable.ts";
import { viewsOverlap } from "../memory/view.ts";
import type { ArrayArgument } from "./launch.ts";

/** How the arguments of a launch that lie in one allocation are related. */
export interface Sharing {
  /** As `BoundLaunch.aliases`. */
  readonly aliases: number[];
  /** The arrays that lie between the elements of an output, or are outputs that do, though no element is shared. */
  readonly interleaved: Set<number>;
}

const placed = ({ dtype }: ArrayDefinition, { view, shape, strides }: ArrayArgument) => ({
  shape,
  strides,
  byteOffset: view.byteOffset,
  elementBytes: DTYPE_TRAITS[dtype].bytes,
});

/** Undefined where all are apart. Throws where an output shares bytes with an argument that is not the very same view. */
export function findSharing(
  parameters: readonly ParameterDefinition[],
  args: readonly BoundArgument[],
): Sharing | undefined {
  let sharing: Sharing | undefined;
  for (let later = 1; later < args.length; later++) {
    const b = args[later] as ArrayArgument | number | bigint;
    if (typeof b !== "object") continue;
    for (let earlier = later - 1; earlier >= 0; earlier--) {
      const a = args[earlier] as ArrayArgument | number | bigint;
      if (typeof a !== "object" || !viewsOverlap(a.view, b.view)) continue;
      const first = parameters[earlier] as MemoryDefinition;
      const second = parameters[later] as MemoryDefinition;
      const areArrays = first.kind === "array" && second.kind === "array";
      sharing ??= { aliases: args.map((_, position) => position), interleaved: new Set() };
      if (areArrays && first.dtype === second.dtype && sameElements(a, b)) sharing.aliases[later] = earlier;
      else if (!first.writable && !second.writable) continue;
      else if (areArrays && !mayShareBytes(placed(first, a), placed(second, b))) {
        sharing.interleaved.add(first.writable ? later : earlier);
      } else {
        const how = first.kind === "image" ? "are one image" : "overlap without being the very same view";
        const problem = `the arguments ${first.name} and ${second.name} ${how}, and one is an output; pass a copy`;
        throw new HalyardError("INVALID_ARGUMENT", problem);
      }
    }
  }
  return sharing;
}

/** A rank-1 parameter takes a contiguous tensor flat, so contiguous views of the same bytes count as one. */
function sameElements(a: ArrayArgument, b: ArrayArgument): boolean {
  if (a.view.byteOffset !== b.view.byteOffset || a.view.byteLength !== b.view.byteLength) return false;
  if (a === b) return true;
  if (a.shape.length !== b.shape.length) return isContiguous(a) && isContiguous(b);
  return a.shape.every((size, axis) => size === b.shape[axis] && (size === 1 || a.strides[axis] === b.strides[axis]));
}
