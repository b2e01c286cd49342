import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { describe, expect, test } from "vitest";
import { outputOf, UNAVAILABLE } from "./support/child.ts";

const double = kernel({ x: input("int32"), y: output("int32") }, ({ x, y }, [i]) => y.set(i, x.at(i).mul(2)));
const ramp = (length) => Int32Array.from({ length }, (_, i) => i);

/** Takes about a tenth of a second over 2^20 elements, all of which it reads and writes again and again. */
const SLOW = `
  const slow = nativeKernel({ y: output("int32") }, { "cpu-native": \`
    void run(volatile int32_t *y, int32_t start, int32_t end, const int32_t *grid) {
      for (int round = 0; round < 200; round++) for (int32_t i = start; i < end; i++) y[i]++;
    }\` });
  const device = await openDevice("cpu-native");
  await device.prepare(slow);
  const length = 2 ** 20;
  async function collect() {
    for (let turn = 0; turn < 3; turn++) await new Promise((resolve) => setImmediate(resolve, gc()));
  }`;

describe.skipIf(UNAVAILABLE)("memory", () => {
  test("a wrapped array is used in place: a kernel sees a change that comes after it has started", async () => {
    const script = `
      const waiting = nativeKernel({ y: output("int32") }, { "cpu-native": \`
        void run(volatile int32_t *y, int32_t start, int32_t end, const int32_t *grid) { y[0] = 1; while (!y[1]); }\` });
      const device = await openDevice("cpu-native");
      const y = new Int32Array(2);
      device.stream.launch(waiting, [1], { y: device.wrapBuffer(y) });
      while (y[0] === 0) await new Promise((resolve) => setTimeout(resolve, 1));
      y[1] = 2;
      await device.synchronize();
      console.log(...y);`;
    expect(await outputOf(script)).toBe("1 2");
  });

  test.each([
    ["structuredClone", "structuredClone(array.buffer, { transfer: [array.buffer] })"],
    ["a byte stream", "new ReadableStream({ type: 'bytes', start: (stream) => stream.enqueue(array) })"],
  ])("an array that %s takes away under a kernel stays in memory, and later commands fail", async (_, takeAway) => {
    const script = `${SLOW}
      // One this large has pages of its own, which would fault once it was freed.
      let array = new Int32Array(64 * length);
      const y = device.wrapBuffer(array);
      device.stream.launch(slow, [length], { y });
      await new Promise((resolve) => setTimeout(resolve, 5));
      ${takeAway};
      const { byteLength } = array;
      array = undefined;
      await collect();
      const first = await codeOf(device.synchronize());
      device.stream.fill(y.subBuffer(0, 4), 0);
      console.log(byteLength, first, await codeOf(device.synchronize()), await incremented(device));`;
    expect(await outputOf(script)).toBe("0 resolved EXECUTION_FAILED 1");
  });

  test("an array that shrinks under a kernel fails that kernel alone", async () => {
    const script = `${SLOW}
      const buffer = new ArrayBuffer(4 * length, { maxByteLength: 4 * length });
      device.stream.launch(slow, [length], { y: device.wrapBuffer(new Int32Array(buffer)) });
      await new Promise((resolve) => setImmediate(resolve));
      buffer.resize(0);
      console.log(await codeOf(device.synchronize()), await incremented(device));`;
    expect(await outputOf(script)).toBe("EXECUTION_FAILED 1");
  });

  test("a read whose array is taken away fails", async () => {
    const script = `${SLOW}
      const [y, into] = [device.allocate(4 * length), new Uint8Array(4 * length)];
      device.stream.launch(slow, [length], { y });
      const read = codeOf(device.stream.read(y, into));
      structuredClone(into.buffer, { transfer: [into.buffer] });
      await collect();
      console.log(await read);`;
    expect(await outputOf(script)).toBe("EXECUTION_FAILED");
  });

  test.each([
    ["resizable", (bytes) => new Uint8Array(new ArrayBuffer(bytes, { maxByteLength: 2 * bytes }), 0, bytes)],
    ["shared", (bytes) => new Uint8Array(new SharedArrayBuffer(bytes))],
    ["misaligned", (bytes) => new Uint8Array(bytes + 1).subarray(1)],
  ])("a %s array takes every command, in order", async (_, make) => {
    await using device = await openDevice("cpu-native");
    const { stream } = device;
    const length = 300_001;
    const [bytes, into] = [make(4 * length), make(4 * length)];
    const [wrapped, own] = [device.wrapBuffer(bytes), device.allocate(4 * length)];
    stream.write(wrapped, ramp(length));
    stream.launch(double, [length], { x: wrapped, y: wrapped });
    stream.launch(double, [length], { x: wrapped, y: own });
    stream.fill(wrapped.subBuffer(4), 0);
    stream.copy(own.subBuffer(8), wrapped.subBuffer(8));
    await stream.read(wrapped, into);
    const expected = Buffer.from(ramp(length).map((i) => (i < 2 ? 0 : 4 * i)).buffer);
    expect([expected.equals(bytes), expected.equals(into)]).toEqual([true, true]);
  });

  test("a read into the wrapped array itself acts as copyWithin", async () => {
    await using device = await openDevice("cpu-native");
    const array = ramp(2 ** 21);
    await device.stream.read(device.wrapBuffer(array.subarray(0, -1)), array.subarray(1));
    expect(array.findIndex((value, i) => value !== Math.max(i - 1, 0))).toBe(-1);
  });

  test("a mapping is a plain ArrayBuffer, and survives being detached", async () => {
    await using device = await openDevice("cpu-native");
    const { buffer } = Tensor.from(ramp(4), { device, dtype: "int32" });
    const first = await buffer.map("read");
    expect(first.bytes.buffer).toBeInstanceOf(ArrayBuffer);
    new ReadableStream({ type: "bytes", start: (stream) => stream.enqueue(first.bytes) });
    first.unmap();
    using second = await buffer.map("read");
    expect(second.bytes).toEqual(new Uint8Array(ramp(4).buffer));
  });

  test("a mapping that is kept past close holds no pages, and touches nobody else's", async () => {
    const script = `
      const results = [];
      for (const byteLength of [64, 2 ** 28]) {
        const device = await openDevice("cpu-native");
        const mapping = await device.allocate(byteLength).map("write");
        const bytes = mapping.bytes.fill(1);
        mapping.unmap();
        const before = process.memoryUsage.rss();
        await device.close();
        const isReleased = before - process.memoryUsage.rss() > 2 ** 27;
        const next = await openDevice("cpu-native");
        const y = Tensor.zeros([byteLength / 4], { device: next, dtype: "int32" });
        await next.synchronize();
        bytes.fill(7);
        results.push(isReleased, ...(await y.slice(0, 0, 1).read()));
      }
      console.log(...results);`;
    expect(await outputOf(script)).toBe(`false 0 ${process.platform === "linux"} 0`);
  });

  test("more than the machine has is refused, before the system would kill the process", async () => {
    await using device = await openDevice("cpu-native");
    const { maxBufferBytes } = device.info.limits;
    const allocateTwice = () => [1, 2].map(() => device.allocate(Math.floor(0.6 * maxBufferBytes)));
    expect(allocateTwice).toThrow(expect.objectContaining({ code: "OUT_OF_MEMORY" }));
  });
});
