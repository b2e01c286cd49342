import { Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { expect, test } from "vitest";
import { open, spyOn } from "../support/device.ts";

const widen = kernel({ add: "int32", x: input("uint8"), y: output("int32") }, ({ add, x, y }, [i]) =>
  y.set(i, x.at(i).add(add)),
);

test("in steady state a frame creates no buffer, pipeline or bind group", async () => {
  const device = await open();
  const uploads = device.createStream();
  const image = device.createImage({ width: 10, height: 10, format: "rgba8unorm" });
  async function frame(add) {
    using x = Tensor.from(new Uint8Array(100_001).fill(7), { device, dtype: "uint8", stream: uploads });
    using y = Tensor.empty(x.shape, { device, dtype: "int32" });
    device.stream.launch(widen, x.shape, { add, x, y });
    device.stream.copyImage(y.buffer.subBuffer(1, 400), image);
    expect((await y.read()).at(-1)).toBe(7 + add);
    await device.synchronize();
  }
  for (let n = 0; n < 3; n++) await frame(n);
  const creators = [
    "createBuffer",
    "createShaderModule",
    "createComputePipeline",
    "createComputePipelineAsync",
    "createBindGroup",
  ];
  const spies = creators.map((method) => spyOn(device.native, method));
  for (let n = 0; n < 10; n++) await frame(n);
  expect(spies.map((spy) => spy.mock.calls.length)).toEqual([0, 0, 0, 0, 0]);
});

test("launches are submitted in batches, and many small reads share a staging buffer", async () => {
  const device = await open();
  const [x, y] = [Tensor.zeros([1], { device, dtype: "uint8" }), Tensor.zeros([1], { device, dtype: "int32" })];
  device.stream.launch(widen, [1], { add: 0, x, y });
  await y.read();
  const [submits, created] = [spyOn(device.native.queue, "submit"), spyOn(device.native, "createBuffer")];
  const reads = Array.from({ length: 1000 }, (_, add) => {
    device.stream.launch(widen, [1], { add, x, y });
    return y.read();
  });
  expect((await Promise.all(reads)).findIndex(([value], add) => value !== add)).toBe(-1);
  expect(submits.mock.calls.length).toBeLessThan(20);
  expect(created.mock.calls.length).toBeLessThan(20);
});

test("small writes past one submission's room all arrive", async () => {
  const device = await open();
  const [length, count] = [30_001, 40];
  const buffer = device.allocate(length * count);
  for (let n = 0; n < count; n++)
    device.stream.write(buffer.subBuffer(n * length, length), new Uint8Array(length).fill(n));
  expect((await device.stream.read(buffer)).findIndex((byte, i) => byte !== Math.floor(i / length))).toBe(-1);
});

test("a burst of reads leaves a bounded amount of staging memory, and close() leaves none", async () => {
  const device = await open();
  const source = device.allocate(12 << 20);
  const into = new Uint8Array(source.byteLength);
  const created = spyOn(device.native, "createBuffer");
  const destroyed = spyOn(source.native.handle, "destroy");
  const liveBytes = () =>
    created.mock.results.reduce(
      (sum, { value }) => sum + (destroyed.mock.contexts.includes(value) ? 0 : value.size),
      0,
    );
  await Promise.all(Array.from({ length: 12 }, () => device.stream.read(source, into)));
  expect(created).toHaveBeenCalledTimes(12);
  expect(liveBytes()).toBeLessThanOrEqual(128 << 20);
  await device.close();
  expect(liveBytes()).toBe(0);
});

test("events are timed with one query set, where the device has timestamps", async () => {
  const device = await open();
  const values = Tensor.empty([1 << 20], { device });
  const queries = spyOn(device.native, "createQuerySet");
  const start = device.stream.record({ timing: true });
  values.fill(1);
  const end = device.stream.record({ timing: true });
  expect(await end.elapsedSince(start)).toBeGreaterThan(0);
  expect(queries).toHaveBeenCalledTimes(device.native.features.has("timestamp-query") ? 1 : 0);
});
