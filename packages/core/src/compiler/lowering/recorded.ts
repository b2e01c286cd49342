import type { DType } from "../../base/dtype.ts";
import type { ArraySlot, ImageSlot, IrValue, ScalarSlot } from "../../ir/program.ts";
import type { IrBlock } from "../../ir/walk.ts";
import type { ParameterDefinition } from "../launchable.ts";
import type { Dimension } from "./addressing.ts";
import type { Quantities } from "./quantities.ts";

/** An array or image parameter, and what the body does with it. */
export interface RecordedMemory {
  /** Its `index` is the parameter's position. */
  readonly slot: ArraySlot | ImageSlot;
  readonly dimensions: readonly Dimension[];
  readonly rowPitch?: ScalarSlot;
  reads: boolean;
  writes: boolean;
  /** The indices of each store that every grid point makes. */
  readonly certainStores: (readonly IrValue[])[];
}

/** A kernel's body, before anything is known of a device or a launch. Its arrays have the users' dtypes. */
export interface RecordedKernel {
  readonly name: string;
  readonly parameters: readonly ParameterDefinition[];
  /** One for each parameter; undefined for a scalar. */
  readonly memories: readonly (RecordedMemory | undefined)[];
  readonly quantities: Quantities;
  readonly dtypes: readonly DType[];
  readonly body: IrBlock;
}
