// A kernel is lowered for the most general launch: every size, stride and "this index is in range" is a scalar. A
// variant is that program with some of these scalars replaced by constants.

import type { ScalarSlot, ValueType } from "../../ir/program.ts";
import type { Scalar } from "../../ir/types.ts";
import type { BoundLaunch, Reader } from "../launchable.ts";

/** How much a variant takes for granted about its launches. */
export const Detail = {
  /** Nothing but the grid's rank and which arguments are the same. */
  general: 0,
  /** Also unit strides, and indices that are in range. */
  usual: 1,
  /** Also small sizes and strides. */
  fine: 2,
} as const;

/** What `Quantity.pin` gives where the variant takes the quantity as a scalar. */
export const FREE = -1;

/** A number that each launch determines. */
export interface Quantity {
  readonly slot: ScalarSlot;
  readonly read: Reader<Scalar>;
  /** The constant that stands for it in this launch's variant, or FREE. Without this it is always free. */
  pin?(launch: BoundLaunch, detail: number): number;
}

/** A list of quantities. A slot's `index` is its position in `all`. */
export class Quantities {
  readonly all: Quantity[];

  constructor(earlier: readonly Quantity[] = []) {
    this.all = [...earlier];
  }

  add(name: string, type: ValueType, read: Quantity["read"]): Quantity {
    const quantity = { slot: { kind: "scalar", index: this.all.length, name, type }, read } as const;
    this.all.push(quantity);
    return quantity;
  }

  of(slot: ScalarSlot): Quantity {
    return this.all[slot.index] as Quantity;
  }
}
