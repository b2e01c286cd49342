// The double aborts on any call that would block the event loop, so each test here also proves that there is none.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { openDevice, Tensor } from "@halyard/core";
import { kernel, output } from "@halyard/core/kernel";
import "@halyard/cuda-native";
import { afterEach, beforeEach, expect, test } from "vitest";
import { callCount, failNext, liveObjects, STATUS } from "../support/foreign.ts";
import { closeGate } from "../support/gate.ts";

const MiB = 2 ** 20;
const increment = kernel({ x: output("int32") }, ({ x }, [i]) => x.set(i, x.at(i).add(1)));
const same = (left: Uint8Array, right: Uint8Array) => Buffer.compare(left, right) === 0;

let device: Awaited<ReturnType<typeof openDevice>>;
beforeEach(async () => {
  device = await openDevice("cuda");
});
afterEach(async () => {
  await device.close();
  expect(liveObjects()).toBe(0);
});

/** How often the driver function is called while `body` runs. */
async function callsOf(symbol: string, body: () => unknown) {
  const before = callCount(symbol);
  await body();
  return callCount(symbol) - before;
}

test("more launches than the driver queues wait behind a busy kernel, and another stream goes on", async () => {
  using counter = Tensor.zeros([1], { device, dtype: "int32" });
  using other = device.createStream();
  await device.prepare(increment);
  const open = await closeGate(device.stream);
  for (let launch = 0; launch < 5000; launch++) device.stream.launch(increment, [1], { x: counter });
  using event = device.stream.record();

  using unrelated = Tensor.from(Int32Array.of(7), { device, stream: other });
  expect(await unrelated.read({ stream: other })).toEqual(Int32Array.of(7));
  const total = counter.read({ stream: other });
  expect(event.query()).toBe(false);
  open();
  expect(await total).toEqual(Int32Array.of(5000));
  expect(await event.native).toBeTypeOf("bigint");
});

test.each([false, true])(
  "a write larger than the staging ring is taken at the call (stream busy: %s)",
  async (busy) => {
    const data = randomBytes(70 * MiB + 3);
    const expected = Buffer.from(data);
    using buffer = device.allocate(data.length);
    device.stream.write(buffer.subBuffer(0, MiB), data.subarray(0, MiB));
    await device.synchronize();
    const open = busy ? await closeGate(device.stream) : undefined;
    device.stream.write(buffer, data);
    data.fill(0);
    const result = device.stream.read(buffer);
    device.stream.fill(buffer, 1);
    open?.();
    expect(same(await result, expected)).toBe(true);
  },
);

test("writes and reads of mixed sizes share a ring as it wraps", async () => {
  using buffer = device.allocate(128 * 1024);
  const checks = [];
  for (let turn = 0; turn < 400; turn++) {
    const data = randomBytes(1 + ((turn * 7919 * 13) % buffer.byteLength));
    const range = buffer.subBuffer(0, data.length);
    device.stream.write(range, data);
    checks.push(device.stream.read(range).then((bytes) => same(bytes, data)));
    if (turn % 50 === 0) await sleep(1);
  }
  expect(await Promise.all(checks)).not.toContain(false);
});

test("a long fill with an 8-byte pattern is exact, and leaves its neighbours", async () => {
  const pattern = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8);
  const expected = Buffer.alloc(51 * MiB + 40);
  using buffer = device.allocate(expected.length);
  device.stream.fill(buffer, 0);
  device.stream.fill(buffer.subBuffer(8, expected.length - 16), pattern);
  expect(same(await device.stream.read(buffer), expected.fill(pattern, 8, expected.length - 8))).toBe(true);
});

test("closing just after a backlog has drained leaves nothing of the driver's behind", async () => {
  await device.close();
  for (let turn = 0; turn < 100; turn++) {
    device = await openDevice("cuda");
    device.stream.write(device.allocate(4), Uint8Array.of(1));
    await device.close();
    expect(liveObjects()).toBe(0);
  }
});

test("short-lived streams share their staging memory", async () => {
  using buffer = device.allocate(4);
  const pinnings = await callsOf("cuMemHostAlloc", async () => {
    for (let turn = 0; turn < 20; turn++) {
      using stream = device.createStream();
      await stream.read(buffer);
      await stream.synchronize();
    }
  });
  expect(pinnings).toBeLessThanOrEqual(2);
});

test("a read into mapped pinned memory is one direct copy", async () => {
  using source = device.allocate(40 * MiB);
  using pinned = device.allocate(40 * MiB, { memory: "pinned" });
  using mapping = await pinned.map("write");
  device.stream.fill(source, 9);
  expect(await callsOf("cuMemcpyAsync", () => device.stream.read(source, mapping.bytes))).toBe(1);
  expect(same(mapping.bytes, Buffer.alloc(40 * MiB, 9))).toBe(true);
});

test("a copy between pinned buffers waits for a busy stream without blocking", async () => {
  using source = device.allocate(8, { memory: "pinned" });
  using destination = device.allocate(8, { memory: "pinned" });
  const open = await closeGate(device.stream);
  device.stream.fill(source, 5);
  device.stream.copy(source, destination);
  await sleep(20);
  open();
  using mapping = await destination.map("read");
  expect([...mapping.bytes]).toEqual(Array(8).fill(5));
});

test("a wait for another stream happens on the device", async () => {
  using other = device.createStream();
  using buffer = device.allocate(4);
  const open = await closeGate(device.stream);
  device.stream.fill(buffer, 1);
  expect(await callsOf("cuStreamWaitEvent", () => other.fill(buffer.subBuffer(0, 2), 2))).toBe(1);
  open();
  expect([...(await other.read(buffer))]).toEqual([2, 2, 1, 1]);
});

test("a copy between two GPUs is the driver's own", async () => {
  await using second = await openDevice("cuda:1");
  using source = Tensor.from(Int32Array.of(1, 2, 3), { device });
  const copies = await callsOf("cuMemcpyPeerAsync", async () => {
    using copy = source.to(second);
    expect(await copy.read()).toEqual(Int32Array.of(1, 2, 3));
  });
  expect(copies).toBe(1);
});

test("freeing memory does not wait for a busy GPU", async () => {
  const buffer = device.allocate(MiB);
  const open = await closeGate(device.stream);
  buffer.dispose();
  device.trim();
  await sleep(20);
  expect(device.stream.query()).toBe(false);
  open();
});

test("memory that the cache gives up is there for the retry at once", async () => {
  device.allocate(600 * MiB).dispose();
  using larger = device.allocate(900 * MiB);
  expect(larger.byteLength).toBe(900 * MiB);
  expect(() => device.allocate(600 * MiB)).toThrow(expect.objectContaining({ code: "OUT_OF_MEMORY" }));
});

test("a transfer that finds no pinned memory fails alone", async () => {
  using buffer = device.allocate(4);
  for (const _attempt of ["first", "retry"]) failNext("cuMemHostAlloc", STATUS.outOfMemory);
  device.stream.write(buffer, Uint8Array.of(1, 2, 3, 4));
  await expect(device.synchronize()).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
  device.stream.write(buffer, Uint8Array.of(5, 6, 7, 8));
  expect([...(await device.stream.read(buffer))]).toEqual([5, 6, 7, 8]);
});

test("a launch that the driver refuses from the backlog fails alone", async () => {
  using counter = Tensor.zeros([1], { device, dtype: "int32" });
  using spoiled = Tensor.zeros([1], { device, dtype: "int32" });
  await device.prepare(increment);
  const open = await closeGate(device.stream);
  for (let turn = 0; turn < 1000; turn++) counter.fill(turn);
  failNext("cuLaunchKernel", STATUS.outOfMemory);
  for (const x of [spoiled, counter]) device.stream.launch(increment, [1], { x });
  open();
  await expect(device.synchronize()).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
  await expect(spoiled.read()).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
  expect(await counter.read()).toEqual(Int32Array.of(1000));
});

test("a mapping's bytes are harmless once the memory is gone", async () => {
  const pinned = device.allocate(64, { memory: "pinned" });
  const mapping = await pinned.map("write");
  const { bytes } = mapping;
  mapping.unmap();
  await device.close();
  bytes[0] = 1;
  expect(bytes.length).toBe(0);
});
