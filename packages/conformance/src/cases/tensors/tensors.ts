import { type DType, dtypeInfo, type NestedArray, Tensor } from "@halyard/core";
import { DTYPES } from "@halyard/core/plugin";
import { check, equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { bytesOf, expectBytes, multiplyAdd, ramp } from "../../harness/probes.ts";

/** For each dtype, its host array's name, and values that it holds exactly. */
const EXAMPLES: Record<DType, [hostArray: string, ...values: (number | bigint | boolean)[]]> = {
  bool: ["Uint8Array", true, false],
  int8: ["Int8Array", -128, 127],
  int16: ["Int16Array", -32_768, 32_767],
  int32: ["Int32Array", -(2 ** 31), 16_777_217],
  int64: ["BigInt64Array", -(2n ** 63n), 2n ** 53n + 1n],
  uint8: ["Uint8Array", 255, 1],
  uint16: ["Uint16Array", 65_535, 258],
  uint32: ["Uint32Array", 2 ** 32 - 1, 2 ** 31],
  uint64: ["BigUint64Array", 2n ** 64n - 1n, 2n ** 32n],
  float16: ["Uint16Array", 65_504, -0, 2 ** -24, -Infinity, Number.NaN],
  bfloat16: ["Uint16Array", 2 ** 127, -0, 2 ** -133, Infinity, Number.NaN],
  float32: ["Float32Array", 2 ** -149, -0, 1 + 2 ** -23, -Infinity, Number.NaN],
  float64: ["Float64Array", Number.MIN_VALUE, -0, 0.1, Infinity, Number.NaN],
};

const MATRIX = [
  [1, 2, 3],
  [4, 5, 6],
];

export const tensorCases = topic("tensors", {
  async "every dtype keeps its extreme values, and reads as its host array"({ device }) {
    for (const dtype of DTYPES) {
      const [hostArray, ...values] = EXAMPLES[dtype];
      using tensor = Tensor.from(values, { device, dtype });
      equal([tensor.dtype, tensor.shape], [dtype, [values.length]], "[dtype, shape]");
      equal(await tensor.toArray(), values, `the ${dtype} tensor`);
      const data = await tensor.read();
      equal(data[Symbol.toStringTag], hostArray, `the array of ${dtype}`);
      using again = Tensor.from(data, { device, dtype });
      equal(await again.toArray(), values, `the ${dtype} tensor made from its host array`);
    }
  },

  async "every dtype is zeroed and filled"({ device }) {
    for (const dtype of DTYPES) {
      const [, ...values] = EXAMPLES[dtype];
      using tensor = Tensor.zeros([values.length, 3], { device, dtype });
      await expectBytes(tensor.buffer, 0, `${dtype} zeros`);
      for (const [row, value] of values.entries()) tensor.slice(0, row, row + 1).fill(value);
      const expected = values.map((value) => [value, value, value]);
      equal(await tensor.toArray(), expected, `the filled ${dtype} tensor`);
    }
  },

  async "the dtype comes from the array, and the shape from the nesting"({ device }) {
    using nested = Tensor.from(MATRIX, { device });
    using typed = Tensor.from(new Int16Array(ramp(16).buffer, 4, 4), { device, shape: [2, 2] });
    using pixels = Tensor.from(Uint8ClampedArray.of(1, 255), { device });
    using scalar = Tensor.from(2.5, { device });
    equal([nested.dtype, nested.shape, nested.strides, nested.size], ["float32", [2, 3], [3, 1], 6], "the matrix");
    equal([typed.dtype, pixels.dtype, scalar.shape, scalar.size], ["int16", "uint8", [], 1], "the others");
    equal([await nested.toArray(), await pixels.toArray(), await scalar.toArray()], [MATRIX, [1, 255], 2.5]);
    await expectBytes(typed.buffer, ramp(16).subarray(4, 12));
  },

  async "float16 is the same as bits and as a Float16Array"(t) {
    const Halves: (new (values: number[]) => ArrayBufferView) | undefined = Reflect.get(globalThis, "Float16Array");
    const bits = Uint16Array.of(0x3c00, 0xc100, 0x7bff);
    using fromBits = Tensor.from(bits, { device: t.device, dtype: "float16" });
    equal(await fromBits.toArray(), [1, -2.5, 65_504], "the tensor made from bits");
    if (Halves === undefined) return t.skip("this runtime has no Float16Array");
    using fromHalves = Tensor.from(new Halves([1, -2.5, 65_504]), { device: t.device });
    equal([fromHalves.dtype, await fromHalves.read()], ["float16", bits], "[dtype, bits]");
  },

  async "data that does not fit is refused, and nothing is left allocated"({ device }) {
    const from = (data: ArrayBufferView | NestedArray, dtype?: DType, shape?: number[]) => () =>
      Tensor.from(data, { device, dtype, shape });
    throwsCode("INVALID_ARGUMENT", from([[1, 2], [3]]));
    throwsCode("INVALID_ARGUMENT", from([1, "2"] as never));
    for (const value of [256, -1, 0.5]) throwsCode("INVALID_ARGUMENT", from([0, value], "uint8"), value);
    throwsCode("INVALID_ARGUMENT", from(new Float32Array(4), "int32"), "Float32Array", "int32");
    throwsCode("INVALID_ARGUMENT", from(new Float32Array(5), "float32", [2, 3]), 5, 6);
    throwsCode("INVALID_ARGUMENT", () => Tensor.zeros([2, -1], { device }));
    throwsCode("LIMIT_EXCEEDED", () => Tensor.zeros(Array(9).fill(1), { device }), 8, 9);
    throwsCode(["LIMIT_EXCEEDED", "OUT_OF_MEMORY"], () => Tensor.empty([2 ** 32, 2 ** 32], { device }));
    using tensor = Tensor.from(MATRIX, { device });
    using integers = Tensor.zeros([2, 3], { device, dtype: "int32" });
    throwsCode("INVALID_ARGUMENT", () => tensor.copyFrom(tensor.reshape([3, 2])));
    throwsCode("INVALID_ARGUMENT", () => tensor.copyFrom(integers as never), "int32", "float32");
    throwsCode("INVALID_ARGUMENT", () => tensor.write(new Float32Array(5) as never), 5, 6);
    await rejectsCode("INVALID_ARGUMENT", tensor.read({ into: new Float32Array(7) }), 6, 7);
    equal(await tensor.toArray(), MATRIX, "the tensor");
  },

  async "an empty tensor takes every operation, and keeps its shape"(t) {
    const { device } = t;
    using empty = Tensor.zeros([2, 0], { device, dtype: "uint32" });
    using clone = empty.clone().fill(1).copyFrom(empty).write(new Uint32Array(0));
    using cast = empty.permute([1, 0]).astype("float16");
    using moved = empty.to(await t.second());
    if (device.info.kernelDTypes.length > 0) device.stream.launch(multiplyAdd, [2, 0], { a: 1, x: empty, y: clone });
    equal([clone.shape.concat(cast.shape, moved.shape), clone.size], [[2, 0, 0, 2, 2, 0], 0], "[the shapes, size]");
    equal([await clone.read(), await clone.toArray(), await cast.toArray()], [[], [[], []], []]);
  },

  async "views share their owner's memory, with NumPy's meaning"({ device }) {
    using tensor = Tensor.from(MATRIX, { device });
    const row = tensor.slice(0, -1).slice(1, -2, 99);
    equal([tensor.reshape([-1, 2]).shape, tensor.slice(1, 2, 1).shape.toReversed()].flat(), [3, 2, 0, 2], "shapes");
    equal([await row.toArray(), row.buffer.byteLength], [[[5, 6]], 8], "[the slice, its bytes]");
    row.fill(0);
    equal(await tensor.permute([1, 0]).read(), [1, 4, 2, 0, 3, 0], "the transpose");
    equal(await tensor.slice(1, 0, 3, 2).reshape([2, 1, 2]).read(), [1, 3, 4, 0], "the reshaped slice");
    equal(await tensor.slice(1, 0, 1).broadcastTo([1, 2, 2]).read(), [1, 1, 4, 4], "the broadcast column");
    throwsCode("INVALID_ARGUMENT", () => tensor.permute([1, 0]).reshape([6]));
    throwsCode("INVALID_ARGUMENT", () => tensor.reshape([4, -1]));
    throwsCode("INVALID_ARGUMENT", () => tensor.permute([0, 0]));
    throwsCode("INVALID_ARGUMENT", () => tensor.slice(0, 0, 2, 0));
    throwsCode("INVALID_ARGUMENT", () => tensor.broadcastTo([2, 6]));
  },

  async "contiguous gives a view where it can; clone, to and astype always give an owner"({ device }) {
    using tensor = Tensor.from(MATRIX, { device, dtype: "float32" });
    tensor.contiguous().dispose();
    using view = tensor.contiguous();
    using clone = tensor.clone();
    using moved = tensor.to(device);
    using cast = tensor.astype("float32");
    using packed = tensor.slice(1, 0, 2).contiguous();
    equal(device.memoryStats().liveAllocations, 5, "liveAllocations");
    equal(await view.read(), MATRIX.flat(), "the view");
    tensor.fill(0).dispose();
    for (const owner of [clone, moved, cast]) equal(await owner.toArray(), MATRIX, "an owner");
    equal(await packed.read(), [1, 2, 4, 5], "the packed slice");
    await rejectsCode("DISPOSED", view.read());
  },

  async "a tensor over a buffer must be aligned and inside it"(t) {
    const buffer = t.buffer(ramp(32));
    const view = (byteOffset: number, dtype: DType, shape: number[], strides?: number[]) =>
      Tensor.fromBuffer(buffer.subBuffer(byteOffset), { dtype, shape, strides });
    equal(await view(3, "uint8", [2, 2], [1, 27]).read(), [3, 30, 4, 31], "the strided view");
    for (const dtype of ["int16", "float32", "uint64"] as const) {
      const { bytes } = dtypeInfo(dtype);
      equal(bytesOf(await view(bytes, dtype, [1]).read()), ramp(32).subarray(bytes, 2 * bytes), dtype);
      throwsCode("INVALID_ARGUMENT", () => view(bytes / 2, dtype, [1]), bytes);
    }
    throwsCode("OUT_OF_RANGE", () => view(0, "float32", [9]), 36, 32);
    throwsCode("OUT_OF_RANGE", () => view(3, "uint8", [2, 2], [1, 28]));
    throwsCode("INVALID_ARGUMENT", () => view(8, "uint8", [2], [-1]));
  },

  async "a read fills the caller's array"({ device }) {
    using tensor = Tensor.from(MATRIX, { device, dtype: "float32" });
    const memory = new Float32Array(14).fill(-1);
    const into = memory.subarray(1, 7);
    check((await tensor.read({ into })) === into, "the result is `into`");
    await tensor.permute([1, 0]).read({ into: memory.subarray(7, 13) });
    equal(memory, [-1, 1, 2, 3, 4, 5, 6, 1, 4, 2, 5, 3, 6, -1], "the array");
  },

  async "every operation runs on the stream that it is given"(t) {
    const { device } = t;
    const on = { stream: t.stream() };
    t.hold(device.stream);
    using tensor = Tensor.from(MATRIX, { device, dtype: "float32", ...on });
    using zeros = Tensor.zeros([3, 2], { device, ...on });
    using packed = zeros
      .copyFrom(tensor.permute([1, 0]), on)
      .slice(1, 1)
      .contiguous(on);
    tensor.slice(1, 1).fill(9, on).slice(1, 1).write(Float32Array.of(7, 8), on);
    using cast = tensor.astype("int64", on);
    using clone = cast.clone(on);
    tensor.dispose();
    equal(await packed.toArray(on), [[4], [5], [6]], "the column");
    equal(await clone.permute([1, 0]).read(on), [1n, 4n, 9n, 9n, 7n, 8n], "the clone");
  },
});
