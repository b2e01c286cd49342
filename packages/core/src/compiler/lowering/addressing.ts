// The pass that turns an index for each dimension into a flat offset and a bounds check.

import { type ArrayLayout, rowMajorStrides } from "../../base/layout.ts";
import type { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node } from "../../ir/nodes.ts";
import type { ArraySlot, ScalarSlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import type { Scalar } from "../../ir/types.ts";
import { findLimits, type Limit } from "../analysis/limits.ts";
import type { BoundLaunch, ImageLayout, MemoryDefinition, Reader } from "../launchable.ts";
import { fixedSizesOf } from "../parameters.ts";
import type { TracedKernel } from "../traced.ts";
import { Detail, FREE, Quantities, type Quantity } from "./quantities.ts";

/** The largest size or stride that becomes a constant: enough for the channels of a pixel. */
export const SMALL = 4;

function pinIfSmall({ read }: Quantity, launch: BoundLaunch, detail: number): number {
  const value = read(launch) as number;
  return detail === Detail.fine && value >= 0 && value <= SMALL ? value : FREE;
}

/** One dimension of an array or an image. */
export class Dimension {
  readonly size: Quantity;
  /** Where no launch can change the size. */
  readonly fixedSize: number | undefined;
  /** The largest constant limit among its indices. They share one proof, which keeps the variants few. */
  constantLimit = 0;
  /** Whether every index so far had a constant limit, as the channels of a pixel have. */
  isEnumerated = true;
  readonly #quantities: Quantities;
  readonly #proofs = new Map<unknown, Quantity>();

  constructor(quantities: Quantities, name: string, size: number | Reader) {
    this.#quantities = quantities;
    this.fixedSize = typeof size === "number" ? size : undefined;
    this.size = quantities.add(name, "int32", typeof size === "number" ? () => size : size);
  }

  sizeIn(out: Emitter): Node {
    return this.fixedSize === undefined ? out.scalar(this.size.slot) : out.int(this.fixedSize);
  }

  /** A bool that says whether `index` is inside. `limit` is a constant, or the reader of a `Limit`. */
  check(out: Emitter, index: Node, limit: number | Reader<Scalar> | undefined): Node {
    if (typeof limit !== "number") this.isEnumerated = false;
    else if (this.fixedSize === undefined) this.constantLimit = Math.max(this.constantLimit, limit);
    else if (limit <= this.fixedSize) return out.constant("bool", 1);
    // As unsigned, a negative index is above every size.
    const inside = out.compare("lt", out.bitcast("uint32", index), out.bitcast("uint32", this.sizeIn(out)));
    if (limit === undefined || (typeof limit === "number" && this.fixedSize !== undefined)) return inside;
    return out.or(inside, out.scalar(this.#proofFor(typeof limit === "number" ? this.#readConstantLimit : limit).slot));
  }

  readonly #readConstantLimit = (): number => this.constantLimit;

  /** A bool quantity, always pinned: whether the launch keeps every index with this limit inside. */
  #proofFor(readLimit: Reader<Scalar>): Quantity {
    let proof = this.#proofs.get(readLimit);
    if (proof) return proof;
    const holds = (launch: BoundLaunch) => {
      const end = readLimit(launch);
      return end > 0 && end <= this.size.read(launch) ? 1 : 0;
    };
    proof = this.#quantities.add("inside", "bool", holds);
    proof.pin = (launch, detail) => (detail === Detail.general ? 0 : holds(launch));
    this.#proofs.set(readLimit, proof);
    return proof;
  }
}

/** An array or an image, as quantities. */
export interface AddressedMemory {
  readonly dimensions: readonly Dimension[];
  readonly rowPitch?: ScalarSlot;
  /** Made on first use, so that an unused array's layout causes no variants. */
  strides?: readonly (Quantity | number)[];
}

/** A kernel over flat arrays. Its scalar slots are its quantities'. */
export interface AddressedKernel extends TracedKernel {
  readonly quantities: Quantities;
  /** By the `index` of a slot; undefined for a scalar parameter. */
  readonly memories: readonly (AddressedMemory | undefined)[];
}

function parameterMemory(quantities: Quantities, definition: MemoryDefinition, position: number): AddressedMemory {
  const { name } = definition;
  if (definition.kind === "image") {
    const read = (field: keyof ImageLayout) => (launch: BoundLaunch) => (launch.args[position] as ImageLayout)[field];
    return {
      dimensions: (["height", "width"] as const).map(
        (side) => new Dimension(quantities, `${name}_${side}`, read(side)),
      ),
      rowPitch: quantities.add(`${name}_rowPitch`, "int32", read("rowPitch")).slot,
    };
  }
  const dimensions = fixedSizesOf(definition).map((fixed, axis) => {
    const read = (launch: BoundLaunch) => (launch.args[position] as ArrayLayout).shape[axis] as number;
    return new Dimension(quantities, `${name}_size${axis}`, fixed ?? read);
  });
  return { dimensions };
}

/** Adds an array parameter's strides. Variants may pin the one that is 1, and small trailing strides and sizes. */
function addStrides(quantities: Quantities, { name, index }: ArraySlot, dimensions: readonly Dimension[]): Quantity[] {
  const last = dimensions.length - 1;
  const strideAt = (launch: BoundLaunch, axis: number): number => {
    const { shape, strides } = launch.args[index] as ArrayLayout;
    // Only index 0 is inside such a dimension, so it can pass for a contiguous one.
    return (shape[axis] as number) > 1 ? (strides[axis] as number) : axis === last ? 1 : 0;
  };
  return dimensions.map(({ size }, axis) => {
    const stride = quantities.add(`${name}_stride${axis}`, "int32", (launch) => strideAt(launch, axis));
    stride.pin = (launch, detail) => {
      if (detail === Detail.general) return FREE;
      // An earlier stride is also 1 where the last size is, which is no layout of its own.
      if (strideAt(launch, axis) === 1 && (axis === last || strideAt(launch, last) !== 1)) return 1;
      return axis === last || (axis === last - 1 && size.read(launch) > 1) ? pinIfSmall(stride, launch, detail) : FREE;
    };
    if (axis === last && axis > 0) size.pin = (launch, detail) => pinIfSmall(size, launch, detail);
    return stride;
  });
}

export function address(kernel: TracedKernel): AddressedKernel {
  const quantities = new Quantities();
  const scalars: Quantity[] = [];
  const memories = kernel.parameters.map((parameter, position): AddressedMemory | undefined => {
    if (parameter.kind !== "scalar") return parameterMemory(quantities, parameter, position);
    scalars[position] = quantities.add(parameter.name, parameter.type, ({ args }) => args[position] as Scalar);
    return undefined;
  });
  for (const [{ index, name }, shape] of kernel.privateShapes) {
    const dimensions = shape.map((size) => new Dimension(quantities, name, size));
    memories[index] = { dimensions, strides: rowMajorStrides(shape) };
  }

  const dimensionOf = ({ index }: { readonly index: number }, axis: number) =>
    memories[index]?.dimensions[axis] as Dimension;
  const gridReaders: Reader[] = [];
  function readerOf(limit: Limit | undefined): number | Reader<Scalar> | undefined {
    if (limit === undefined || limit.kind === "constant") return limit?.value;
    if (limit.kind === "grid") {
      gridReaders[limit.axis] ??= ({ grid }) => grid[limit.axis] ?? 1;
      return gridReaders[limit.axis];
    }
    const { value } = limit;
    return (value.op === "size" ? dimensionOf(value.of, value.axis).size : scalars[value.scalar.index])?.read;
  }

  function offsetOf(out: Emitter, array: ArraySlot, indices: readonly Node[]): Node {
    const memory = memories[array.index] as AddressedMemory;
    memory.strides ??= addStrides(quantities, array, memory.dimensions);
    const terms = memory.strides.map((stride, axis) =>
      out.mul(indices[axis] as Node, typeof stride === "number" ? stride : out.scalar(stride.slot)),
    );
    return terms.length > 0 ? terms.reduce((total, term) => out.add(total, term)) : out.int(0);
  }

  const limitOf = findLimits(kernel.body);
  const body: IrBlock = rewrite(kernel.body, (statement, out, original) => {
    if (statement.op === "scalar") return out.scalar((scalars[statement.scalar.index] as Quantity).slot);
    if (statement.op === "size") return dimensionOf(statement.of, statement.axis).sizeIn(out);
    if (statement.op === "offset") return offsetOf(out, statement.of, statement.operands);
    if (statement.op !== "inside") return out.emit(statement);
    const checks = statement.operands.map((index, axis) =>
      dimensionOf(statement.of, axis).check(out, index, readerOf(limitOf(original.operands[axis] as Node))),
    );
    return checks.length > 0 ? checks.reduce((all, check) => out.and(all, check)) : out.constant("bool", 1);
  });
  return { ...kernel, body, quantities, memories };
}
