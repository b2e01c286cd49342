import { type Device, openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { addOne, doubled, occupy } from "./kernels.ts";

let device: Device;
beforeEach(async () => {
  device = await openDevice("cpu");
});
afterEach(() => device.close());

const MiB = 2 ** 20;
const counting = (length) => Int32Array.from({ length }, (_, i) => i);
const sameBytes = (a, b) => Buffer.from(a.buffer, a.byteOffset, a.byteLength).equals(new Uint8Array(b.buffer));

/** Allocates until not even a byte fits. The pages are never touched, so they cost nothing. */
function exhaust() {
  const buffers = [];
  for (let byteLength = 512 * MiB; byteLength >= 1; ) {
    try {
      buffers.push(device.allocate(byteLength));
    } catch (error) {
      expect(error.code).toBe("OUT_OF_MEMORY");
      byteLength /= 2;
    }
  }
  return buffers;
}

test("the heap fills to its limit, works there, and comes back in one piece", async () => {
  const { stream } = device;
  const { maxBufferBytes } = device.info.limits;
  const buffers = exhaust();
  expect(device.memoryStats().reservedBytes).toBe(maxBufferBytes);

  const top = buffers.findLast((buffer) => buffer.byteLength >= 4 * MiB);
  expect(top.native.handle.byteOffset).toBeGreaterThan(2 ** 31);
  const y = top.subBuffer(0, 4 * MiB);
  stream.fill(y, Int32Array.of(41));
  stream.write(y.subBuffer(0, 4), Int32Array.of(6));
  stream.launch(addOne, [MiB], { y });
  expect(new Set(new Int32Array((await stream.read(y)).buffer))).toEqual(new Set([7, 42]));

  for (const buffer of buffers) buffer.dispose();
  const last = device.allocate(maxBufferBytes).subBuffer(maxBufferBytes - 12);
  stream.write(last, counting(3));
  stream.launch(addOne, [3], { y: last });
  expect([...new Int32Array((await stream.read(last)).buffer)]).toEqual([1, 2, 3]);
});

test("workers and open mappings follow the memory as it grows", async () => {
  const mapped = device.allocate(4);
  const mapping = await mapped.map("write");
  for (let round = 0; round < 40; round++) {
    const fresh = device.allocate(48 * MiB);
    const y = Tensor.fromBuffer(fresh.subBuffer(46 * MiB), { dtype: "int32", shape: [MiB / 2] }).fill(round);
    device.stream.launch(addOne, [y.size], { y });
    expect((await y.read()).every((value) => value === round + 1)).toBe(true);
  }
  mapping.bytes.set([1, 2, 3, 4]);
  mapping.unmap();
  expect([...(await device.stream.read(mapped))]).toEqual([1, 2, 3, 4]);
});

test("a mapping is the device's own memory", async () => {
  const buffer = device.allocate(100, { alignment: 4096 });
  const { bytes } = await buffer.map("write");
  const { handle, byteOffset } = buffer.native;
  expect(bytes.byteOffset % 4096).toBe(0);
  bytes[7] = 99;
  expect(handle[byteOffset + 7]).toBe(99);
});

test("writes that wait for their turn keep their data, past the bound on heap snapshots too", async () => {
  const data = new Uint8Array(24 * MiB);
  const buffers = [1, 2, 3, 4].map(() => device.allocate(data.length));
  const busy = occupy(device.stream);
  for (const [index, buffer] of buffers.entries()) device.stream.write(buffer, data.fill(index + 1));
  data.fill(0);
  busy.release();
  for (const [index, buffer] of buffers.entries()) {
    expect(sameBytes(await device.stream.read(buffer), data.fill(index + 1))).toBe(true);
  }
});

test.each([5, 3 * MiB + 1])("a kernel reads and writes wrapped arrays of %i elements", async (length) => {
  const [source, result] = [counting(length), new Int32Array(length + 2).fill(-1)];
  const [x, y] = [device.wrapBuffer(source), device.wrapBuffer(new DataView(result.buffer, 4))];
  device.stream.launch(doubled, [length], { x, y });
  device.stream.launch(doubled, [length], { x: y, y });
  await device.synchronize();
  expect(result.findIndex((value, i) => value !== (i === 0 || i > length ? -1 : 4 * (i - 1)))).toBe(-1);
});

test("a launch that finds no room to stage its arrays fails alone", async () => {
  const array = counting(1000);
  const y = device.wrapBuffer(array);
  const buffers = exhaust();
  device.stream.launch(addOne, [1000], { y });
  await expect(device.stream.synchronize()).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
  expect(array).toEqual(counting(1000));

  buffers[0].dispose();
  device.trim();
  device.stream.fill(y, 0);
  device.stream.launch(addOne, [1000], { y });
  await device.synchronize();
  expect(new Set(array)).toEqual(new Set([1]));
});

test("an array that is detached while wrapped fails its commands, and says so", async () => {
  const array = counting(8);
  const y = device.wrapBuffer(array);
  structuredClone(array, { transfer: [array.buffer] });
  const { stream } = device;
  for (const use of [
    () => stream.launch(addOne, [8], { y }),
    () => stream.fill(y, 1),
    () => stream.write(y, counting(8)),
  ]) {
    use();
    await expect(stream.synchronize()).rejects.toThrow("detached");
  }
});

test.each([1, -1])("two wraps of one array, %i bytes apart, copy as copyWithin does", async (shift) => {
  const bytes = new Uint8Array(counting(MiB).buffer);
  const [from, to, length] = [1, 1 + shift, bytes.length - 2];
  const expected = bytes.slice().copyWithin(to, from, from + length);
  const wrap = (start) => device.wrapBuffer(bytes.subarray(start, start + length));
  device.stream.copy(wrap(from), wrap(to));
  await device.synchronize();
  expect(sameBytes(bytes, expected)).toBe(true);
});

test("a pattern fills a long wrapped array, and a long buffer, from any byte", async () => {
  const pattern = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8);
  const length = 3 * MiB + 8;
  const expected = new Uint8Array(length + 6).map((_, i) => (i < 3 || i >= length + 3 ? 0 : pattern[(i - 3) % 8]));
  for (const buffer of [device.wrapBuffer(new Uint8Array(length + 6)), device.allocate(length + 6)]) {
    device.stream.fill(buffer, 0);
    device.stream.fill(buffer.subBuffer(3, length), pattern);
    expect(sameBytes(await device.stream.read(buffer), expected)).toBe(true);
  }
});

test("a transpose is compiled once more, for large grids whose rows conflict in the cache", async () => {
  const { Module } = WebAssembly;
  let modules = 0;
  WebAssembly.Module = new Proxy(Module, { construct: (_, [bytes]) => ++modules && new Module(bytes) });
  onTestFinished(() => {
    WebAssembly.Module = Module;
  });
  const counts = [];
  for (const [rows, columns] of [
    [40, 256],
    [600, 500],
    [601, 512],
    [300, 1024],
    [600, 500],
  ]) {
    const source = Tensor.from(counting(rows * columns), { device, shape: [columns, rows] });
    const result = Tensor.empty([rows, columns], { device, dtype: "int32" });
    result.copyFrom(source.permute([1, 0]));
    const values = await result.read();
    expect(values.findIndex((value, at) => value !== (at % columns) * rows + Math.floor(at / columns))).toBe(-1);
    counts.push(modules);
  }
  expect(counts).toEqual([1, 1, 2, 2, 2]);
});
