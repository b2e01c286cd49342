// The arrays that a kernel declares in its body: scratch space, and tables of constants.

import { checkBytes, checkSize, invalid, show } from "../../base/checks.ts";
import { checkDType, DTYPE_TRAITS, type DType } from "../../base/dtype.ts";
import { decoderOf, elementsOf, encoderOf, type Stored } from "../../base/elements.ts";
import { HalyardError } from "../../base/error.ts";
import { MAX_RANK, sizeOf } from "../../base/layout.ts";
import { indexValue } from "../../ir/emitter.ts";
import type { ArraySlot } from "../../ir/program.ts";
import { loadedType, type Scalar } from "../../ir/types.ts";
import { TracedMemory } from "./access.ts";
import { arrayHandle, type IndicesOf, type InputArray, type OutputArray, type ShapeOf } from "./arrays.ts";
import { Tracer } from "./tracer.ts";

const MAX_SCRATCH_BYTES = 32 * 1024;
const MAX_TABLE_LENGTH = 4096;

function declare(tracer: Tracer, name: string, dtype: DType, writable: boolean, shape: readonly number[]): ArraySlot {
  const slot = { kind: "array", index: tracer.nextArrayIndex++, name, dtype, writable } as const;
  tracer.privateShapes.set(slot, shape);
  return slot;
}

/** An array of this point's own, which starts as zeros and lasts to the end of its block. 32 KiB a point in all. */
export function scratch<D extends DType, const Shape extends readonly number[] = readonly number[]>(
  dtype: D,
  shape: Shape,
): OutputArray<D, ShapeOf<Shape["length"]>, IndicesOf<Shape>> {
  const tracer = Tracer.current("scratch()");
  checkDType(dtype);
  if (!Array.isArray(shape)) throw invalid("the shape of scratch()", "an array of sizes, such as [16]", shape);
  const sizes = Array.from(shape, (size) => checkSize(size, "each size of scratch(), as a JavaScript number,"));
  const length = sizeOf(sizes);
  const bytes = tracer.scratchBytes + length * DTYPE_TRAITS[dtype].bytes;
  if (bytes > MAX_SCRATCH_BYTES || sizes.length > MAX_RANK || sizes.some((size) => size > MAX_SCRATCH_BYTES)) {
    throw new HalyardError(
      "LIMIT_EXCEEDED",
      `scratch() of ${dtype} ${show(sizes)} brings a point's scratch to ${bytes} bytes, but the limits are ` +
        `${MAX_SCRATCH_BYTES} bytes in all, and rank ${MAX_RANK}. Pass a tensor with a row for each point instead`,
    );
  }
  tracer.checkMayStore("scratch()");
  tracer.scratchBytes = bytes;
  const array = declare(tracer, "scratch", dtype, true, sizes);
  tracer.emit({ op: "reserve", operands: [], array, length });
  const bounds = [tracer.int(0), tracer.int(length)] as const;
  const clear = tracer.region([indexValue()], (index) => {
    tracer.store(array, index, tracer.constant(loadedType(dtype), 0));
    return [];
  });
  tracer.range("parallel", bounds, [clear]);
  return arrayHandle<D>(new TracedMemory(tracer, array, sizes)) as never;
}

/** Constants that a value can index. Up to 4,096 of them. Each is rounded to `dtype`, or must fit it. */
export function table<D extends DType>(
  dtype: D,
  values: ArrayLike<number | bigint | boolean>,
): InputArray<D, ShapeOf<1>, IndicesOf<[unknown]>> {
  const tracer = Tracer.current("table()");
  checkDType(dtype);
  if (typeof values !== "object" || !Number.isSafeInteger(values?.length) || values.length < 0) {
    throw invalid("the values of table()", "an array or a typed array", values);
  }
  if (ArrayBuffer.isView(values)) checkBytes(values, "the values of table()");
  if (values.length > MAX_TABLE_LENGTH) {
    const problem = `table() got ${values.length} values, but the limit is ${MAX_TABLE_LENGTH}. Pass a tensor instead`;
    throw new HalyardError("LIMIT_EXCEEDED", problem);
  }
  const [encode, decode] = [encoderOf(dtype, "each value of table()"), decoderOf(dtype)];
  const element = elementsOf(dtype, new Uint8Array(DTYPE_TRAITS[dtype].bytes));
  const loaded = Array.from({ length: values.length }, (_, position): Scalar => {
    element[0] = encode(values[position]);
    const decoded = decode(element[0] as Stored);
    return typeof decoded === "boolean" ? Number(decoded) : decoded;
  });
  const array = declare(tracer, "table", dtype, false, [loaded.length]);
  tracer.tables.set(array, loaded);
  return arrayHandle<D>(new TracedMemory(tracer, array, [loaded.length])) as never;
}
