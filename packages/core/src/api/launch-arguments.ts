// Checks of a user's launch. They run at every launch, so the path without an error stays short.

import { checkSize, invalid, notInstance, show } from "../base/checks.ts";
import { DTYPE_TRAITS } from "../base/dtype.ts";
import { HalyardError } from "../base/error.ts";
import { type ArrayLayout, repeatsElements } from "../base/layout.ts";
import type { ArrayDefinition, BoundArgument, ImageDefinition, Launchable } from "../compiler/launchable.ts";
import type { DeviceContext } from "../runtime/device/context.ts";
import type { ImageView } from "../runtime/image/image-view.ts";
import { type ArrayArgument, MAX_INDEX } from "../runtime/launch/launch.ts";
import { checkLive, isAligned, type View } from "../runtime/memory/view.ts";
import type { TensorView } from "../runtime/tensor/tensor-view.ts";
import { BUFFER, checkOnDevice, imageOf, TENSOR, type Wrapper } from "./unwrap.ts";

const UNIT_STRIDE: readonly number[] = [1];

/** Launches in a row often have one grid, and then share its copy. */
let lastGrid: readonly number[] = [1];

/** A copy of the grid. */
export function checkGrid(grid: readonly number[], { name, gridRank }: Launchable): readonly number[] {
  if (
    !Array.isArray(grid) ||
    (gridRank === undefined ? grid.length < 1 || grid.length > 3 : grid.length !== gridRank)
  ) {
    const declared = `an array of ${gridRank} sizes, which is the gridRank of ${name}`;
    throw invalid(
      "grid",
      gridRank === undefined ? "an array of 1 to 3 sizes, or as many as a gridRank says" : declared,
      grid,
    );
  }
  if (grid.length === lastGrid.length && lastGrid.every((size, axis) => size === grid[axis])) return lastGrid;
  const sizes = grid.slice();
  let points = 1;
  for (let axis = 0; axis < sizes.length; axis++) points *= checkSize(sizes[axis], "each size of the grid");
  if (points > MAX_INDEX && !sizes.includes(0)) {
    throw new HalyardError("LIMIT_EXCEEDED", `the grid ${show(sizes)} has ${points} points; the limit is ${MAX_INDEX}`);
  }
  lastGrid = sizes;
  return sizes;
}

export function checkArray(
  context: DeviceContext,
  parameter: ArrayDefinition,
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

export function checkImage(context: DeviceContext, parameter: ImageDefinition, value: unknown): ImageView {
  const { name, format } = parameter;
  const image = imageOf(value, name);
  checkOnDevice(image.view, context, name);
  if (image.format !== format) throw mismatch(name, `an image of ${format}`, `one of ${image.format}`);
  return image;
}

function flatBuffer({ name, dtype, rank }: ArrayDefinition, view: View): ArrayArgument {
  const { bytes } = DTYPE_TRAITS[dtype];
  if (rank !== 1) throw mismatch(name, `a tensor of rank ${rank}`, "a buffer");
  if (view.byteLength % bytes !== 0 || (view.byteLength > 0 && !isAligned(view, bytes))) {
    const actual = `${view.byteLength} bytes from byte ${view.byteOffset}`;
    throw mismatch(name, `whole ${dtype} elements that start on a multiple of ${bytes} bytes`, actual);
  }
  return { view, shape: [view.byteLength / bytes], strides: UNIT_STRIDE };
}

function shapedTensor(parameter: ArrayDefinition, tensor: TensorView, native: boolean): ArrayArgument {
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

/** Where in a launch's arguments a size is. */
interface SizeAt {
  readonly position: number;
  readonly axis: number;
}

/** A size, and the number or the earlier size that it must equal. */
type SizeRule = SizeAt & { readonly equals: number | SizeAt };

const sizeRules = new WeakMap<Launchable, readonly SizeRule[]>();

function sizeRulesOf({ parameters }: Launchable): SizeRule[] {
  const firsts = new Map<string, SizeAt>();
  return parameters.flatMap((parameter, position) =>
    ((parameter.kind === "array" && parameter.shape) || []).flatMap((size, axis) => {
      const equals = typeof size === "number" ? size : firsts.get(size);
      if (equals === undefined) firsts.set(size as string, { position, axis });
      return equals === undefined ? [] : [{ position, axis, equals }];
    }),
  );
}

/** Holds the arguments to the shapes that their parameters declare. */
export function checkShapes(kernel: Launchable, args: readonly BoundArgument[]): void {
  let rules = sizeRules.get(kernel);
  if (rules === undefined) {
    rules = sizeRulesOf(kernel);
    sizeRules.set(kernel, rules);
  }
  const sizeAt = ({ position, axis }: SizeAt) => (args[position] as ArrayLayout).shape[axis];
  for (const rule of rules) {
    const { equals } = rule;
    if (sizeAt(rule) === (typeof equals === "number" ? equals : sizeAt(equals))) continue;
    const describe = ({ position }: SizeAt): string => {
      const { name, shape } = kernel.parameters[position] as ArrayDefinition;
      return `${name}, declared as ${show(shape)}, has the shape ${show((args[position] as ArrayLayout).shape)}`;
    };
    const size = show((kernel.parameters[rule.position] as ArrayDefinition).shape?.[rule.axis]);
    const problem = typeof equals === "number" ? describe(rule) : `${describe(equals)}, but ${describe(rule)}`;
    throw new HalyardError(
      "INVALID_ARGUMENT",
      `a launch of ${kernel.name} does not keep to the size ${size}: ${problem}`,
    );
  }
}
