import { Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { poolAllocator } from "@halyard/core/plugin";
import fc from "fast-check";
import { expect, test } from "vitest";
import { open, requestCallersDevice, spyOn } from "../support/device.ts";

test("a kernel prints as readable WGSL", async () => {
  const brighten = kernel(
    { gain: "float32", pixels: input("uint8", 2), bright: output("float32", 2) },
    ({ gain, pixels, bright }, [y, x]) => bright.set([y, x], pixels.at(y, x).cast("float32").mul(gain).tanh()),
    { name: "brighten" },
  );
  const { native } = await (await open()).prepare(brighten);
  await expect(native.source).toMatchFileSnapshot("brighten.wgsl");
});

test.each(["uint8", "int16", "int32"])("%s arrays anywhere in one allocation give the right result", async (dtype) => {
  const parameters = { a: input(dtype), b: input(dtype), sum: output(dtype), next: output(dtype) };
  const both = kernel(parameters, ({ a, b, sum, next }, [i]) => {
    sum.set(i, a.at(i).add(b.at(i)));
    next.set(i, next.at(i).add(1));
  });
  const device = await open();
  const gaps = fc.array(fc.oneof(fc.nat(3), fc.nat(300)), { minLength: 3, maxLength: 3 });
  const property = fc.asyncProperty(
    gaps,
    fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
    fc.nat(5),
    async (gaps, order, lag) => {
      const length = 9;
      const starts = gaps.map((_, n) => gaps.slice(0, n + 1).reduce((end, gap) => end + gap, n * (length + 5)));
      const [a, sum, next] = order.map((n) => starts[n]);
      const expected = Array.from({ length: 1000 }, (_, i) => i % 61);
      using all = Tensor.from(expected, { device, dtype });
      const at = (start) => all.slice(0, start, start + length);
      device.stream.launch(both, [length], { a: at(a), b: at(a + lag), sum: at(sum), next: at(next) });
      for (let i = 0; i < length; i++) {
        expected[sum + i] = expected[a + i] + expected[a + lag + i];
        expected[next + i]++;
      }
      expect(await all.toArray()).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("inputs and outputs from one pool are bound where they lie", async () => {
  const negate = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }, [i]) => y.set(i, x.at(i).neg()));
  const device = await open({ allocator: (upstream) => poolAllocator(upstream) });
  const [x, y] = [Tensor.from([1, 2], { device }), Tensor.zeros([2], { device })];
  expect(x.buffer.native.handle).toBe(y.buffer.native.handle);
  await device.synchronize();
  const created = spyOn(device.native, "createBuffer");
  device.stream.launch(negate, [2], { x, y });
  await device.synchronize();
  expect(created).not.toHaveBeenCalled();
  expect(await y.toArray()).toEqual([-1, -2]);
});

test("every point of a grid of any shape runs once", async () => {
  const touch = kernel({ counts: output("int32", 3) }, ({ counts }, index) => void counts.atomicAdd(index, 1));
  const device = await open();
  const side = fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 70 }));
  const property = fc.asyncProperty(fc.tuple(side, side, side), async (grid) => {
    using counts = Tensor.zeros(
      grid.map((size) => size + 1),
      { device, dtype: "int32" },
    );
    device.stream.launch(touch, grid, { counts });
    const inside = await grid.reduce((view, size, axis) => view.slice(axis, 0, size), counts).read();
    expect(inside.every((count) => count === 1)).toBe(true);
    expect((await counts.read()).reduce((sum, count) => sum + count)).toBe(inside.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("sin, cos, tanh and rem hold for every magnitude", async () => {
  const maths = kernel({ x: input("float32"), results: output("float32", 2) }, ({ x, results }, [i]) => {
    const value = x.at(i);
    [value.sin(), value.cos(), value.tanh(), value.rem(0.7)].forEach((result, n) => void results.set([i, n], result));
  });
  const device = await open();
  const values = Float32Array.from({ length: 2000 }, (_, i) => (-1) ** i * 2 ** (i * 0.07 - 12.01));
  const results = Tensor.empty([values.length, 4], { device });
  device.stream.launch(maths, [values.length], { x: Tensor.from(values, { device }), results });
  for (const [i, [sin, cos, tanh, rem]] of (await results.toArray()).entries()) {
    const x = values[i];
    expect(Math.max(Math.abs(sin - Math.sin(x)), Math.abs(cos - Math.cos(x))), `at ${x}`).toBeLessThan(2 ** -11);
    expect(Math.abs(tanh - Math.tanh(x)), `at ${x}`).toBeLessThan(2e-5);
    expect(rem, `at ${x}`).toBe(x % Math.fround(0.7));
  }
});

test("the longest array binds at any offset, and core's own operations go past it", async () => {
  const device = await open({ native: await requestCallersDevice() });
  const { maxKernelArgumentBytes } = device.info.limits;
  const all = Tensor.empty([maxKernelArgumentBytes / 4 + 1000], { device, dtype: "int32" }).fill(3);
  const longest = all.buffer.subBuffer(255, maxKernelArgumentBytes);
  const last = kernel({ bytes: output("uint8") }, ({ bytes }) => bytes.set(bytes.shape[0].sub(1), 1));
  device.stream.launch(last, [1], { bytes: longest });
  const narrow = all.slice(0, 63, all.size, 1024).astype("float32");
  const expected = Array(narrow.size).fill(3);
  expect(await all.slice(0, maxKernelArgumentBytes / 4 + 62, maxKernelArgumentBytes / 4 + 65).toArray()).toEqual([
    3, 0x10003, 3,
  ]);
  expect(await narrow.toArray()).toEqual(expected);
});

test.each(["int8", "uint8"])("neighbouring %s loads share words, at any offset and past either end", async (dtype) => {
  const offsets = [-2, -1, 0, 1, 2, 4, 5, 9];
  const gather = kernel({ bytes: input(dtype), near: output("int32", 2) }, ({ bytes, near }, [i]) => {
    for (const [n, offset] of offsets.entries()) near.set([i, n], bytes.at(i.add(offset)));
  });
  const device = await open();
  expect((await device.prepare(gather)).native.source.match(/= load_four_/g)).toHaveLength(2);
  const all = Tensor.from(
    Uint8Array.from({ length: 16 }, (_, i) => 37 * i + 1),
    { device },
  ).buffer;
  for (const start of [0, 1, 2, 3]) {
    const bytes = Tensor.fromBuffer(all.subBuffer(start), { dtype, shape: [16 - start] });
    const near = Tensor.empty([20, offsets.length], { device, dtype: "int32" });
    device.stream.launch(gather, [20], { bytes, near });
    const values = await bytes.read();
    expect(await near.toArray()).toEqual(
      Array.from({ length: 20 }, (_, i) => offsets.map((offset) => values[i + offset] ?? 0)),
    );
  }
});
