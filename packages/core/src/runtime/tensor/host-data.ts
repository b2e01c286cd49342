// A tensor's data on the host: typed arrays and nested JavaScript values.

import { checkBytes, invalid, show } from "../../base/checks.ts";
import { DTYPE_TRAITS, DTYPES, type DType } from "../../base/dtype.ts";
import { decoderOf, type Elements, elementsOf, encoderOf, type Stored } from "../../base/elements.ts";
import { HalyardError } from "../../base/error.ts";
import { MAX_RANK, sizeOf } from "../../base/layout.ts";
import { hostBytes } from "../memory/host.ts";
import { packedByteLength } from "./tensor-view.ts";

/** A value, or arrays of values nested to any depth. */
export type NestedArray = number | bigint | boolean | readonly NestedArray[];

/** The most values and arrays that `toArray` makes. An engine aborts the process for much more. */
const MAX_NESTED_VALUES = 2 ** 25;

/** Arrays that are no dtype's host array, but hold one's elements. */
const OTHER_ARRAYS: Record<string, DType | undefined> = { Float16Array: "float16", Uint8ClampedArray: "uint8" };

/** The tag also names arrays of another realm, and subclasses such as Node's Buffer. */
function arrayTypeOf(data: unknown): string | undefined {
  return ArrayBuffer.isView(data) ? (data as Uint8Array)[Symbol.toStringTag] : undefined;
}

export function dtypeOfArray(data: ArrayBufferView): DType {
  const type = arrayTypeOf(data) ?? "";
  const dtype =
    OTHER_ARRAYS[type] ?? DTYPES.find((each) => each !== "bool" && DTYPE_TRAITS[each].HostArray.name === type);
  if (dtype === undefined) throw invalid("data", "a typed array or nested arrays of values", data);
  return dtype;
}

/** The bytes of a typed array that holds a tensor's elements. Without a shape, it may have any length. */
export function bytesOfArray(data: unknown, name: string, dtype: DType, shape?: readonly number[]): Uint8Array {
  const { HostArray, bytes: elementBytes } = DTYPE_TRAITS[dtype];
  const type = arrayTypeOf(data) ?? "";
  if (type !== HostArray.name && OTHER_ARRAYS[type] !== dtype) {
    throw invalid(name, `the host array of ${dtype} (${HostArray.name})`, data);
  }
  const bytes = checkBytes(data, name);
  if (shape !== undefined) checkCount(bytes.length / elementBytes, name, shape);
  return bytes;
}

export function checkCount(count: number, name: string, shape: readonly number[]): void {
  if (count === sizeOf(shape)) return;
  const problem = `${name} has ${count} elements, but the shape ${show(shape)} holds ${sizeOf(shape)}`;
  throw new HalyardError("INVALID_ARGUMENT", problem);
}

/** The shape that the first elements imply. `packNested` checks the others. */
export function shapeOfNested(data: unknown): number[] {
  const shape: number[] = [];
  for (let level = data; Array.isArray(level); level = level[0]) {
    if (shape.push(level.length) <= MAX_RANK) continue;
    throw new HalyardError("LIMIT_EXCEEDED", `data is nested deeper than the limit of ${MAX_RANK} dimensions`);
  }
  return shape;
}

export function packNested(data: unknown, name: string, dtype: DType, shape: readonly number[]): Uint8Array {
  const bytes = hostBytes(packedByteLength({ dtype, shape }));
  const elements = elementsOf(dtype, bytes);
  const encode = encoderOf(dtype, shape.length === 0 ? name : `each value in ${name}`);
  let next = 0;
  const pack = (level: unknown, axis: number): void => {
    if (axis === shape.length) {
      elements[next++] = encode(level);
    } else if (Array.isArray(level) && level.length === shape[axis]) {
      for (const item of level) pack(item, axis + 1);
    } else {
      throw invalid(`each item at depth ${axis} of ${name}`, `an array of ${shape[axis]}, as the first is`, level);
    }
  };
  pack(data, 0);
  return bytes;
}

export function checkNestable(shape: readonly number[]): void {
  const empty = shape.indexOf(0);
  const count = sizeOf(empty < 0 ? shape : shape.slice(0, empty));
  if (count <= MAX_NESTED_VALUES) return;
  const problem = `toArray() would make ${count} values, but its limit is ${MAX_NESTED_VALUES}; use read()`;
  throw new HalyardError("LIMIT_EXCEEDED", problem);
}

export function nested(elements: Elements, dtype: DType, shape: readonly number[]): NestedArray {
  const decode = decoderOf(dtype);
  let next = 0;
  const build = (axis: number): NestedArray =>
    axis === shape.length
      ? decode(elements[next++] as Stored)
      : Array.from({ length: shape[axis] as number }, () => build(axis + 1));
  return build(0);
}
