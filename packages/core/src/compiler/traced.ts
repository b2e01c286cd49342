import type { DType } from "../base/dtype.ts";
import type { IrBlock } from "../ir/nodes.ts";
import type { ArraySlot } from "../ir/program.ts";
import type { Scalar } from "../ir/types.ts";
import type { ParameterDefinition } from "./launchable.ts";

/**
 * A kernel's body, before anything is known of a device or a launch. Its arrays have the users' dtypes, and one index
 * for each dimension. A parameter's slot has the parameter's position for its `index`.
 */
export interface TracedKernel {
  readonly name: string;
  readonly parameters: readonly ParameterDefinition[];
  readonly gridRank: number | undefined;
  readonly dtypes: readonly DType[];
  readonly body: IrBlock;
  /** The shape of each scratch array and table. */
  readonly privateShapes: ReadonlyMap<ArraySlot, readonly number[]>;
  /** The elements of each table, as they load. */
  readonly tables: ReadonlyMap<ArraySlot, readonly Scalar[]>;
  /** Set on a dry run that does nothing but report a fault: the position of the array that takes it. */
  readonly faultLog?: number | undefined;
}
