// Checks of a user's launch. They run at every launch, so the path without an error stays short.

import { BUFFER, checkOnDevice, imageOf, TENSOR, type Wrapper } from "../../api/unwrap.ts";
import { checkSize, invalid, notInstance, show } from "../../base/checks.ts";
import { DTYPE_TRAITS } from "../../base/dtype.ts";
import { HalyardError } from "../../base/error.ts";
import type { ArrayLayout } from "../../base/layout.ts";
import { repeatsElements } from "../../base/layout.ts";
import type { ParameterDefinition } from "../../compiler/launchable.ts";
import type { DeviceContext } from "../device/context.ts";
import type { ImageView } from "../image/image-view.ts";
import { checkLive, isAligned, type View } from "../memory/view.ts";
import type { TensorView } from "../tensor/tensor-view.ts";

/** Kernels index with int32. */
export const MAX_INDEX = 2 ** 31 - 1;

export interface ArrayArgument extends ArrayLayout {
  readonly view: View;
}

type ParameterOf<Kind> = Extract<ParameterDefinition, { kind: Kind }>;

const UNIT_STRIDE: readonly number[] = [1];

/** Launches in a row often have one grid, and then share its copy. */
let lastGrid: readonly number[] = [1];

/** A copy of the grid, or undefined for one with no points. */
export function checkGrid(grid: readonly number[]): readonly number[] | undefined {
  if (!Array.isArray(grid) || grid.length < 1 || grid.length > 3)
    throw invalid("grid", "an array of 1 to 3 sizes", grid);
  if (grid.length === lastGrid.length && lastGrid.every((size, axis) => size === grid[axis])) return lastGrid;
  const sizes = grid.slice();
  let points = 1;
  for (let axis = 0; axis < sizes.length; axis++) points *= checkSize(sizes[axis], "each size of the grid");
  if (points > MAX_INDEX) {
    throw new HalyardError("LIMIT_EXCEEDED", `the grid ${show(sizes)} has ${points} points; the limit is ${MAX_INDEX}`);
  }
  if (points === 0) return undefined;
  lastGrid = sizes;
  return sizes;
}

export function checkArray(
  context: DeviceContext,
  parameter: ParameterOf<"array">,
  value: unknown,
  native: boolean,
): ArrayArgument {
  const { name } = parameter;
  const tensor = (value as Wrapper)?.[TENSOR];
  const view = tensor?.view ?? (value as Wrapper)?.[BUFFER];
  if (view === undefined) throw notInstance(`the argument ${name}`, "Tensor", value);
  checkOnDevice(checkLive(view, name), context, name);
  const array = tensor === undefined ? flatBuffer(parameter, view) : shapedTensor(parameter, tensor, native);
  const { maxKernelArgumentBytes } = context.info.limits;
  if (view.byteLength > maxKernelArgumentBytes) {
    throw new HalyardError(
      "LIMIT_EXCEEDED",
      `the argument ${name} spans ${view.byteLength} bytes, but maxKernelArgumentBytes is ${maxKernelArgumentBytes} ` +
        `on ${context.name}; launch on slices of it`,
    );
  }
  // A size can be larger than the span only in a broadcast, or beside a size of 0.
  if (view.byteLength > MAX_INDEX || view.byteLength === 0 || tensor?.contiguous === false) {
    const largest = Math.max(view.byteLength / DTYPE_TRAITS[parameter.dtype].bytes, ...array.shape);
    if (largest > MAX_INDEX) {
      throw new HalyardError(
        "LIMIT_EXCEEDED",
        `the argument ${name} has ${largest} elements; the limit is ${MAX_INDEX}`,
      );
    }
  }
  return array;
}

export function checkImage(context: DeviceContext, parameter: ParameterOf<"image">, value: unknown): ImageView {
  const { name, format } = parameter;
  const image = imageOf(value, name);
  checkOnDevice(image.view, context, name);
  if (image.format !== format) throw mismatch(name, `an image of ${format}`, `one of ${image.format}`);
  return image;
}

function flatBuffer({ name, dtype, rank }: ParameterOf<"array">, view: View): ArrayArgument {
  const { bytes } = DTYPE_TRAITS[dtype];
  if (rank !== 1) throw mismatch(name, `a tensor of rank ${rank}`, "a buffer");
  if (view.byteLength % bytes !== 0 || (view.byteLength > 0 && !isAligned(view, bytes))) {
    const actual = `${view.byteLength} bytes from byte ${view.byteOffset}`;
    throw mismatch(name, `whole ${dtype} elements that start on a multiple of ${bytes} bytes`, actual);
  }
  return { view, shape: [view.byteLength / bytes], strides: UNIT_STRIDE };
}

function shapedTensor(parameter: ParameterOf<"array">, tensor: TensorView, native: boolean): ArrayArgument {
  const { name, dtype, rank } = parameter;
  if (tensor.dtype !== dtype) throw mismatch(name, `a tensor of ${dtype}`, `one of ${tensor.dtype}`);
  if (!tensor.contiguous) {
    const layout = (): string => `one of shape ${show(tensor.shape)} and strides ${show(tensor.strides)}`;
    if (native) throw mismatch(name, "a contiguous tensor, as the kernel is native", layout());
    if (parameter.writable && repeatsElements(tensor))
      throw mismatch(name, "an output that repeats no element", layout());
  }
  if (tensor.shape.length === rank) return tensor;
  if (rank === 1 && tensor.contiguous) return { view: tensor.view, shape: [tensor.size], strides: UNIT_STRIDE };
  const expected = rank === 1 ? "a tensor of rank 1, or a contiguous one" : `a tensor of rank ${rank}`;
  throw mismatch(name, expected, `one of shape ${show(tensor.shape)}`);
}

function mismatch(name: string, expected: string, actual: string): HalyardError {
  return new HalyardError("INVALID_ARGUMENT", `the argument ${name} must be ${expected}, but is ${actual}`);
}
