import { openDevice, Tensor } from "@halyard/core";
import { nativeKernel, output } from "@halyard/core/kernel";
import "@halyard/cpu";
import { afterAll, expect, test } from "vitest";
import { addOne } from "./kernels.ts";

const device = await openDevice("cpu");
afterAll(() => device.close());

const withOutput = (cpu) => nativeKernel({ y: output("int32") }, { cpu });

test("ranges cover the grid once, in row-major order", async () => {
  const y = Tensor.zeros([7, 11, 1300], { device, dtype: "int32" });
  const number = withOutput(`function ({ y }, { start, end, grid }) {
    if (grid.join() !== "7,11,1300") throw new Error(grid);
    for (let i = start; i < end; i++) y[i] += i + 1;
  } // a comment may end the text`);
  device.stream.launch(number, y.shape, { y });
  expect((await y.read()).findIndex((value, i) => value !== i + 1)).toBe(-1);
});

test("arrays come as host arrays, and scalars exactly", async () => {
  const scalars = { a: "bool", b: "int32", c: "uint32", d: "float32", e: "float64", f: "int64", g: "uint64" };
  const values = { a: true, b: -(2 ** 31), c: 2 ** 32 - 1, d: 0.1, e: 0.1, f: 1n - 2n ** 63n, g: 2n ** 64n - 1n };
  const describe = nativeKernel(
    { ...scalars, half: output("float16"), wide: output("int64"), text: output("uint8") },
    {
      cpu: `({ text, half, wide, ...scalars }) => {
        const arrays = [half, wide].map((array) => array.constructor.name + array.length);
        text.set(new TextEncoder().encode([...arrays, ...Object.values(scalars)].join().padEnd(text.length)));
      };
      `,
    },
  );
  const [half, wide, text] = [6, 16, 200].map((byteLength) => device.allocate(byteLength));
  device.stream.launch(describe, [1], { ...values, half, wide, text });
  expect(new TextDecoder().decode(await device.stream.read(text)).trim()).toBe(
    ["Uint16Array3", "BigInt64Array2", 1, values.b, values.c, Math.fround(0.1), 0.1, values.f, values.g].join(),
  );
});

test.each([
  ["() => {", "Unexpected"],
  ["42", "function expression"],
  ["async () => {}", "async"],
  ["missing", "missing is not defined"],
  [() => {}, "text of a function"],
])("the source %s does not compile", async (source, cause) => {
  await expect(device.prepare(withOutput(source))).rejects.toMatchObject({
    code: "COMPILE_FAILED",
    message: expect.stringContaining(cause),
  });
});

test.each([
  ["new RangeError('too far')", "threw RangeError: too far"],
  ["'a string'", "a string"],
  ["() => 'not cloneable'", "could not be cloned"],
])("throwing %s fails that launch alone", async (thrown, text) => {
  const [y, other] = [0, 1].map(() => Tensor.zeros([100_000], { device, dtype: "int32" }));
  device.stream.launch(withOutput(`(_, { end }) => { if (end > 500) throw ${thrown}; }`), [y.size], { y });
  device.stream.launch(addOne, [other.size], { y: other });
  const failure = { code: "EXECUTION_FAILED", message: expect.stringContaining(text), cause: expect.anything() };
  await expect(device.stream.synchronize()).rejects.toMatchObject(failure);
  await expect(y.read()).rejects.toMatchObject({ code: "EXECUTION_FAILED" });
  expect(new Set(await other.read())).toEqual(new Set([1]));
});
