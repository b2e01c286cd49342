import { setImmediate as nextTurn } from "node:timers/promises";
import { openDevice } from "@halyard/core";
import { nativeKernel, output } from "@halyard/core/kernel";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { RINGS } from "../src/memory/layout.ts";
import { distinct, open, PATIENCE, watchWorkers, zeros } from "./devices.ts";
import { addOne, occupy } from "./kernels.ts";

test.each([0, -1, 1.5, Number.NaN, "2", null, 1025])("threads: %o is refused", async (threads) => {
  await expect(openDevice("cpu", { threads })).rejects.toMatchObject({
    code: "INVALID_ARGUMENT",
    message: expect.stringContaining("threads"),
  });
});

test.each([1, 2])("on %i threads, a stream's endless kernel does not starve another stream", async (threads) => {
  const device = await open({ threads });
  const slow = device.createStream();
  const busy = occupy(slow);
  await expect.poll(busy.hasStarted, PATIENCE).toBe(true);
  const y = zeros(device, 2 ** 19);
  device.stream.launch(addOne, [y.size], { y });
  expect(await distinct(y)).toEqual([1]);
  expect(slow.query()).toBe(false);
  busy.release();
});

test("workers go from one launch to the next while the main thread is blocked", async () => {
  const device = await open();
  const y = zeros(device, 2 ** 19);
  occupy(device.stream).release();
  device.stream.launch(addOne, [y.size], { y });
  await device.synchronize();
  const { handle, byteOffset } = y.buffer.native;
  const live = new Int32Array(handle.buffer, handle.byteOffset + byteOffset, y.size);
  for (let i = 0; i < 50; i++) device.stream.launch(addOne, [y.size], { y });
  const deadline = Date.now() + PATIENCE.timeout;
  while (Atomics.load(live, 0) < 51 && Date.now() < deadline) Atomics.wait(live, 0, live[0], 1);
  expect(live[0]).toBe(51);
});

test("100,000 commands queue behind a busy stream, and run in order", async () => {
  const device = await open();
  const { stream } = device;
  const y = zeros(device, 16);
  const log = zeros(device, 25_000);
  const first = y.buffer.subBuffer(0, 4);
  const busy = occupy(stream);
  for (let i = 0; i < log.size; i++) {
    stream.write(first, Int32Array.of(i));
    stream.launch(addOne, [16], { y });
    stream.launch(addOne, [16], { y });
    stream.copy(first, log.buffer.subBuffer(4 * i, 4));
  }
  busy.release();
  expect((await log.read()).findIndex((value, i) => value !== i + 2)).toBe(-1);
  expect((await y.read())[15]).toBe(50_000);
});

test("a long backlog of tiny commands gives the event loop turns", async () => {
  const device = await open();
  const { stream } = device;
  const array = new Int32Array(1);
  const y = device.wrapBuffer(array);
  const busy = occupy(stream);
  for (let i = 0; i < 10_000; i++) stream.launch(addOne, [1], { y });
  busy.release();
  const seen = new Set();
  for (; !stream.query(); await nextTurn()) seen.add(array[0]);
  expect(array[0]).toBe(10_000);
  expect([...seen].filter((count) => count > 0 && count < 10_000)).not.toEqual([]);
});

test("more busy streams than rings, on more threads than cores, each touch every point once", async () => {
  const device = await open({ threads: 5 });
  const sizes = fc.sample(fc.integer({ min: 1, max: 300_000 }), { seed: 2, numRuns: 80 });
  const results = sizes.map((size) => {
    const stream = device.createStream();
    const y = zeros(device, size, stream);
    for (let i = 0; i < 10; i++) stream.launch(addOne, [size], { y });
    return distinct(y, stream);
  });
  expect(await Promise.all(results)).toEqual(sizes.map(() => [10]));
});

test("a stream gets its turn while as many others as there are rings never run dry", async () => {
  const device = await open();
  const busy = Array.from({ length: RINGS }, () => occupy(device.createStream(), 20));
  const extendAll = () => {
    for (const { extend } of busy) extend();
  };
  const feeding = setInterval(extendAll, 20);
  onTestFinished(() => {
    clearInterval(feeding);
    for (const { release } of busy) release();
  });
  expect(await distinct(zeros(device, 2 ** 20))).toEqual([0]);
});

test("an event's time is when the workers got there, not when the main thread heard of it", async () => {
  const device = await open();
  const cell = zeros(device, 1);
  const nap = nativeKernel({ y: output("int32") }, { cpu: "({ y }) => { Atomics.wait(y, 0, 0, 20); y[0] = 1; }" });
  const busy = occupy(device.stream);
  await expect.poll(busy.hasStarted, PATIENCE).toBe(true);
  const start = device.stream.record({ timing: true });
  device.stream.launch(nap, [1], { y: cell });
  const end = device.stream.record({ timing: true });
  busy.release();
  const { handle, byteOffset } = cell.buffer.native;
  const live = new Int32Array(handle.buffer, handle.byteOffset + byteOffset, 1);
  const deadline = Date.now() + PATIENCE.timeout;
  while (Atomics.wait(live, 0, 0, 5) === "timed-out" && Date.now() < deadline);
  expect(live[0]).toBe(1);
  expect(await end.elapsedSince(start)).toBeGreaterThan(19);
});

test.each([
  ["at the call", 4, false],
  ["on the calling thread, before workers are up", 2 ** 20, false],
  ["on a worker", 2 ** 20, true],
])("a trap %s loses the device, and names the kernel", async (_, size, onWorker) => {
  const device = await open();
  // Generated code cannot trap, so a test double stands in for it: a module whose `run` is `unreachable`.
  const trapping = new WebAssembly.Module(
    Buffer.from("0061736d01000000 010401600000 03020100 0707010372756e0000 0a05010300000b".replaceAll(" ", ""), "hex"),
  );
  vi.spyOn(WebAssembly, "Module").mockImplementationOnce(new Proxy(class {}, { construct: () => trapping }));
  onTestFinished(() => void vi.restoreAllMocks());
  if (onWorker) occupy(device.stream).release();
  const y = device.allocate(4 * size);
  device.stream.launch(addOne, [size], { y });
  const lost = {
    code: "DEVICE_LOST",
    message: expect.stringMatching(/kernel "addOne" trapped \(unreachable/),
  };
  await expect(device.stream.synchronize()).rejects.toMatchObject(lost);
  expect(await device.lost).toMatchObject(lost);
});

test("a killed worker settles every promise, and the next device works", async () => {
  const workers = watchWorkers();
  const device = await open({ threads: 2 });
  const y = zeros(device, 4);
  const busy = occupy(device.stream);
  const pending = [y.read(), device.stream.record().synchronize(), device.stream.synchronize()];
  const settled = Promise.allSettled(pending);
  await expect.poll(() => busy.hasStarted() && workers.length, PATIENCE).toBe(2);
  void workers[1].terminate();

  const lost = { code: "DEVICE_LOST", message: expect.stringContaining("a worker thread was ended") };
  expect(await settled).toMatchObject(pending.map(() => ({ status: "rejected", reason: lost })));
  expect(await device.lost).toMatchObject(lost);
  await device.close();
  expect(workers.map((worker) => worker.threadId)).toEqual([-1, -1]);
  expect(await distinct(zeros(await open(), 2 ** 20))).toEqual([0]);
});
