// Which threads take the work, on a machine that is made to report three cores.

import { setImmediate as nextTurn } from "node:timers/promises";
import { breakIf, kernel, loop, output } from "@halyard/core/kernel";
import { expect, onTestFinished, test, vi } from "vitest";
import { distinct, open, PATIENCE, watchWorkers, zeros } from "./devices.ts";
import { addOne, occupy } from "./kernels.ts";

vi.mock("node:os", () => ({ availableParallelism: () => 3 }));

/** The size of each chunk that the calling thread runs, of the kernels that are compiled from now on. */
function watchChunks() {
  const chunks = [];
  const construct = (Instance, operands) => {
    const { run } = new Instance(...operands).exports;
    const watched = (address, first, end) => {
      chunks.push(end - first);
      run(address, first, end);
    };
    return { exports: { run: watched } };
  };
  const { Instance } = WebAssembly;
  WebAssembly.Instance = new Proxy(Instance, { construct });
  onTestFinished(() => {
    WebAssembly.Instance = Instance;
  });
  return chunks;
}

/** A device whose workers have taken some work. `addAll` adds one to 4M values, and checks the result. */
async function openBusy(threads) {
  const workers = watchWorkers();
  const device = await open({ threads });
  const chunks = watchChunks();
  const y = zeros(device, 2 ** 22);
  let launches = 0;
  async function addAll(times) {
    for (let time = 0; time < times; time++, launches++) device.stream.launch(addOne, [y.size], { y });
    expect((await y.read()).findIndex((value) => value !== launches)).toBe(-1);
  }
  // The calling thread does the first of these, and the workers join somewhere in the middle.
  const ready = new Set();
  while (ready.size < 2) {
    await addAll(10);
    for (const worker of workers) worker.once("message", () => ready.add(worker));
  }
  chunks.length = 0;
  return { device, workers, chunks, addAll };
}

test("tiny work starts no worker", async () => {
  const workers = watchWorkers();
  const device = await open();
  const y = zeros(device, 256);
  for (let i = 0; i < 1000; i++) device.stream.launch(addOne, [256], { y });
  expect(await distinct(y)).toEqual([1000]);
  await nextTurn();
  expect(workers).toHaveLength(0);
});

test.each([2, 4])("with %i threads, the calling thread leaves the work to as many workers", async (threads) => {
  const { device, workers, chunks, addAll } = await openBusy(threads);
  await addAll(50);
  expect(chunks).toEqual([]);
  await expect.poll(() => workers.length, PATIENCE).toBe(threads);
  await device.close();
  expect(workers.map((worker) => worker.threadId)).toEqual(Array(threads).fill(-1));
});

test("with one thread for each core, the calling thread takes the last worker's place", async () => {
  const { workers, chunks, addAll } = await openBusy(3);
  await addAll(50);
  expect(chunks).not.toEqual([]);
  expect(workers).toHaveLength(2);
});

test("fake timers neither keep the calling thread from its share, nor the event loop from its turns", async () => {
  const { chunks, addAll } = await openBusy(3);
  let turns = 0;
  const counting = setInterval(() => turns++, 1);
  onTestFinished(() => {
    vi.useRealTimers();
    clearInterval(counting);
  });
  vi.useFakeTimers();
  await addAll(200);
  expect(chunks).not.toEqual([]);
  expect(turns).toBeGreaterThan(5);
});

test("work of unknown cost goes to the reserve, and the calling thread comes back after it", async () => {
  const { device, workers, chunks, addAll } = await openBusy(3);
  for (let round = 0; round < 2; round++) {
    chunks.length = 0;
    const busy = occupy(device.createStream());
    await expect.poll(() => busy.hasStarted() && workers.length, PATIENCE).toBe(3);
    await addAll(5);
    expect(chunks).toEqual([]);
    busy.release();
    await device.synchronize();
    await addAll(50);
    expect(chunks).not.toEqual([]);
  }
  await device.close();
  expect(workers.map((worker) => worker.threadId)).toEqual([-1, -1, -1]);
});

test("the calling thread takes small chunks of points that may be long, however short they have been", async () => {
  const { device, chunks } = await openBusy(3);
  const search = kernel({ y: output("int32") }, ({ y }, [i]) => {
    loop(0, 2000, () => {
      breakIf(y.at(i).gt(0));
      y.set(i, 1);
    });
  });
  const y = zeros(device, 2 ** 23);
  await device.synchronize();
  chunks.length = 0;
  device.stream.launch(search, [y.size], { y });
  await device.synchronize();
  expect(chunks).not.toEqual([]);
  // A worker may take a 64th of the job, which is 8,192 steps of 16 points.
  expect(Math.max(...chunks)).toBeLessThan(200);
});
