// The views of a tensor, with NumPy's meaning, and the checks of their arguments.

import { checkOptions, checkSize, invalid, show } from "../../base/checks.ts";
import { checkDType, DTYPE_TRAITS, type DType } from "../../base/dtype.ts";
import { HalyardError } from "../../base/error.ts";
import { MAX_RANK, reshapedStrides, sizeOf } from "../../base/layout.ts";
import { knownOptions } from "../../base/slips.ts";
import { isAligned, type View } from "../memory/view.ts";
import { type TensorView, tensorView } from "./tensor-view.ts";

function checkList(list: readonly number[] | undefined, name: string): number[] {
  if (!Array.isArray(list)) throw invalid(name, "an array of numbers", list);
  if (list.length <= MAX_RANK) return Array.from(list);
  throw new HalyardError("LIMIT_EXCEEDED", `${name} has ${list.length} dimensions, but the limit is ${MAX_RANK}`);
}

/** A copy of it. */
export function checkShape(given: readonly number[] | undefined): number[] {
  const shape = checkList(given, "shape").map((size) => checkSize(size, "each size in shape"));
  if (Number.isSafeInteger(sizeOf(shape.map((size) => size || 1)))) return shape;
  throw new HalyardError("LIMIT_EXCEEDED", `the shape ${show(shape)} is past the limit of 2^53 - 1 elements`);
}

function checkAxis(axis: number, rank: number, name: string): number {
  if (Number.isInteger(axis) && axis >= -rank && axis < rank) return (axis + rank) % rank;
  throw invalid(name, `an axis of a tensor of rank ${rank}`, axis);
}

export function viewOfBuffer(
  buffer: View,
  layout: { dtype: DType; shape: readonly number[]; strides?: readonly number[] },
): TensorView {
  const given = knownOptions(
    checkOptions(layout, "layout"),
    ["dtype", "shape", "strides"],
    "Tensor.fromBuffer()",
    buffer.allocation.context,
  );
  const dtype = checkDType(given.dtype as DType);
  const shape = checkShape(given.shape);
  const strides =
    given.strides === undefined
      ? undefined
      : checkList(given.strides, "strides").map((each) => checkSize(each, "a stride"));
  if (strides !== undefined && strides.length !== shape.length) {
    throw invalid("strides", `as many as the sizes in the shape ${show(shape)}`, strides);
  }
  const { bytes } = DTYPE_TRAITS[dtype];
  if (!isAligned(buffer, bytes)) {
    const problem = `${dtype} must start on a multiple of ${bytes} bytes, but the buffer starts at byte ${buffer.byteOffset}`;
    throw new HalyardError("INVALID_ARGUMENT", problem);
  }
  const tensor = tensorView(buffer, dtype, shape, strides);
  if (tensor.view.byteLength <= buffer.byteLength) return tensor;
  throw new HalyardError(
    "OUT_OF_RANGE",
    `${dtype} of shape ${show(shape)} ends at byte ${tensor.view.byteLength}, but the buffer has ${buffer.byteLength} bytes`,
  );
}

export function reshaped(tensor: TensorView, given: readonly number[]): TensorView {
  const unknown = checkList(given, "shape").indexOf(-1);
  const shape = checkShape(unknown < 0 ? given : given.with(unknown, 1));
  if (unknown >= 0) shape[unknown] = tensor.size / sizeOf(shape);
  const cannot = `cannot reshape ${show(tensor.shape)} to ${show(given)}`;
  if (!shape.every(Number.isInteger) || sizeOf(shape) !== tensor.size) {
    throw new HalyardError("INVALID_ARGUMENT", `${cannot}, which does not hold exactly ${tensor.size} elements`);
  }
  const strides = reshapedStrides(tensor, shape);
  if (strides !== undefined) return tensorView(tensor.view, tensor.dtype, shape, strides);
  const problem = `${cannot} without a copy, as its strides are ${show(tensor.strides)}; call contiguous() first`;
  throw new HalyardError("INVALID_ARGUMENT", problem);
}

export function permuted({ view, dtype, shape, strides }: TensorView, given: readonly number[]): TensorView {
  const rank = shape.length;
  const axes =
    Array.isArray(given) && given.length === rank
      ? Array.from(given, (axis) => checkAxis(axis, rank, "each of axes"))
      : undefined;
  if (axes === undefined || new Set(axes).size !== rank) throw invalid("axes", `each of the ${rank} axes once`, given);
  const reorder = (list: readonly number[]): number[] => axes.map((axis) => list[axis] as number);
  return tensorView(view, dtype, reorder(shape), reorder(strides));
}

export function sliced(tensor: TensorView, givenAxis: number, start: number, end?: number, step = 1): TensorView {
  const { view, dtype, shape, strides } = tensor;
  const axis = checkAxis(givenAxis, shape.length, "axis");
  const size = shape[axis] as number;
  const stride = strides[axis] as number;
  const clip = (index: number, name: string): number => {
    if (!Number.isSafeInteger(index)) throw invalid(name, "a whole number", index);
    return index < 0 ? Math.max(index + size, 0) : Math.min(index, size);
  };
  if (!Number.isSafeInteger(step) || step < 1) throw invalid("step", "a whole number >= 1", step);
  const first = clip(start, "start");
  const count = Math.max(Math.ceil(((end === undefined ? size : clip(end, "end")) - first) / step), 0);
  return tensorView(
    view,
    dtype,
    shape.with(axis, count),
    strides.with(axis, count > 1 ? stride * step : stride),
    first * stride,
  );
}

export function broadcast(tensor: TensorView, given: readonly number[]): TensorView {
  const shape = checkShape(given);
  const added = shape.length - tensor.shape.length;
  if (added < 0 || tensor.shape.some((size, axis) => size !== 1 && size !== shape[axis + added])) {
    throw new HalyardError("INVALID_ARGUMENT", `cannot broadcast the shape ${show(tensor.shape)} to ${show(shape)}`);
  }
  const strides = shape.map((size, axis) =>
    tensor.shape[axis - added] === size ? (tensor.strides[axis - added] as number) : 0,
  );
  return tensorView(tensor.view, tensor.dtype, shape, strides);
}

/** One position along an axis, without that axis. */
export function selected(tensor: TensorView, givenAxis: number, index: number): TensorView {
  const { view, dtype, shape, strides } = tensor;
  const axis = checkAxis(givenAxis, shape.length, "axis");
  const size = shape[axis] as number;
  if (!Number.isSafeInteger(index)) throw invalid("index", "a whole number", index);
  if (index < -size || index >= size) {
    throw new HalyardError("OUT_OF_RANGE", `index ${index} is outside axis ${axis} of the shape ${show(shape)}`);
  }
  const first = (index < 0 ? index + size : index) * (strides[axis] as number);
  return tensorView(view, dtype, shape.toSpliced(axis, 1), strides.toSpliced(axis, 1), first);
}

/** The same bytes as another dtype. Where the widths differ, the last size scales. */
export function reinterpreted(tensor: TensorView, dtype: DType): TensorView {
  const { view, shape, strides, size } = tensor;
  const { bytes } = DTYPE_TRAITS[dtype];
  const scale = DTYPE_TRAITS[tensor.dtype].bytes / bytes;
  if (scale === 1) return tensorView(view, dtype, shape, strides);
  const refuse = (reason: string): never => {
    throw new HalyardError("INVALID_ARGUMENT", `cannot view ${tensor.dtype} ${show(shape)} as ${dtype}: ${reason}`);
  };
  const last = shape.at(-1) ?? refuse("it has no last axis to scale; reshape it to [1]");
  if (last > 1 && size > 0 && strides.at(-1) !== 1) refuse("its last axis is not contiguous; call contiguous() first");
  if (!Number.isInteger(last * scale)) refuse(`its last axis is not a multiple of ${bytes} bytes long`);
  // The stride of an axis that has one position is never used.
  const scaled = strides
    .map((stride, axis) => ((shape[axis] as number) > 1 && size > 0 ? stride * scale : 0))
    .with(-1, 1);
  if (!scaled.every(Number.isInteger) || (size > 0 && !isAligned(view, bytes))) {
    refuse(`its rows do not start on multiples of ${bytes} bytes`);
  }
  const newShape = shape.with(-1, last * scale);
  return tensorView(view, dtype, newShape, tensor.contiguous ? undefined : scaled);
}
