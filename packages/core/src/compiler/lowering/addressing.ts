// Turns an index for each dimension into a flat offset and a bounds check.

import type { ArrayLayout } from "../../base/layout.ts";
import type { Emitter } from "../../ir/emitter.ts";
import type { IrValue } from "../../ir/program.ts";
import type { BoundLaunch, ImageLayout } from "../launchable.ts";
import { Detail, FREE, type Quantities, type Quantity } from "./quantities.ts";
import type { Limit } from "./range.ts";

/** The largest size or stride that becomes a constant: enough for the channels of a pixel. */
export const SMALL = 4;

function pinIfSmall({ read }: Quantity, launch: BoundLaunch, detail: number): number {
  const value = read(launch) as number;
  return detail === Detail.fine && value >= 0 && value <= SMALL ? value : FREE;
}

/** One dimension of an array or an image. */
export class Dimension {
  readonly size: Quantity;
  /** The largest constant limit among its indices. They share one proof, which keeps the variants few. */
  constantLimit = 0;
  /** Whether every index so far had a constant limit, as the channels of a pixel have. */
  isEnumerated = true;
  readonly #quantities: Quantities;
  readonly #proofs = new Map<unknown, Quantity>();

  constructor(quantities: Quantities, name: string, read: (launch: BoundLaunch) => number) {
    this.#quantities = quantities;
    this.size = quantities.add(name, "int32", read);
  }

  /** A bool that says whether `index` is inside. */
  check(out: Emitter, index: IrValue, limit: Limit | undefined): IrValue {
    if (limit?.kind === "constant") this.constantLimit = Math.max(this.constantLimit, limit.value);
    else this.isEnumerated = false;
    // As unsigned, a negative index is above every size.
    const inside = out.compare("lt", out.bitcast("uint32", index), out.bitcast("uint32", out.scalar(this.size.slot)));
    return limit ? out.binary("or", inside, out.scalar(this.#proofFor(limit).slot)) : inside;
  }

  /** A bool quantity, always pinned: whether the launch keeps every index with this limit inside. */
  #proofFor(limit: Limit): Quantity {
    const key = limit.kind === "grid" ? limit.axis : limit.kind === "scalar" ? limit.slot : limit.kind;
    let proof = this.#proofs.get(key);
    if (proof) return proof;
    const readLimit = this.#readerOf(limit);
    const holds = (launch: BoundLaunch) => {
      const end = readLimit(launch);
      return end > 0 && end <= this.size.read(launch) ? 1 : 0;
    };
    proof = this.#quantities.add("inside", "bool", holds);
    proof.pin = (launch, detail) => (detail === Detail.general ? 0 : holds(launch));
    this.#proofs.set(key, proof);
    return proof;
  }

  #readerOf(limit: Limit): Quantity["read"] {
    if (limit.kind === "grid") return (launch) => launch.grid[limit.axis] ?? 1;
    return limit.kind === "scalar" ? this.#quantities.of(limit.slot).read : () => this.constantLimit;
  }
}

export function imageDimensions(quantities: Quantities, name: string, position: number): Dimension[] {
  return (["height", "width"] as const).map(
    (side) => new Dimension(quantities, `${name}_${side}`, (launch) => (launch.args[position] as ImageLayout)[side]),
  );
}

export function arrayDimensions(quantities: Quantities, name: string, position: number, rank: number): Dimension[] {
  return Array.from({ length: rank }, (_, axis) => {
    const read = (launch: BoundLaunch) => (launch.args[position] as ArrayLayout).shape[axis] as number;
    return new Dimension(quantities, `${name}_size${axis}`, read);
  });
}

/** Adds an array's strides, and lets variants pin its trailing ones and its last size. */
export function addStrides(
  quantities: Quantities,
  name: string,
  position: number,
  dimensions: Dimension[],
): Quantity[] {
  return dimensions.map(({ size }, axis) => {
    const stride = quantities.add(`${name}_stride${axis}`, "int32", (launch) => {
      const { shape, strides } = launch.args[position] as ArrayLayout;
      // Only index 0 is inside such a dimension, so it can pass for a contiguous one.
      return (shape[axis] as number) > 1 ? (strides[axis] as number) : axis === shape.length - 1 ? 1 : 0;
    });
    if (axis === dimensions.length - 1) {
      stride.pin = (launch, detail) =>
        detail !== Detail.general && stride.read(launch) === 1 ? 1 : pinIfSmall(stride, launch, detail);
      if (axis > 0) size.pin = (launch, detail) => pinIfSmall(size, launch, detail);
    } else if (axis === dimensions.length - 2) {
      stride.pin = (launch, detail) => (size.read(launch) > 1 ? pinIfSmall(stride, launch, detail) : FREE);
    }
    return stride;
  });
}
