// The event loop keeps turning, however the speeds of the device and the host compare.

import { openDevice, Tensor } from "@halyard/core";
import "@halyard/cuda-native";
import { afterEach, beforeEach, expect, test } from "vitest";
import { callCount, liveObjects, setFastDma } from "../support/foreign.ts";
import { closeGate } from "../support/gate.ts";

const MiB = 2 ** 20;

let device: Awaited<ReturnType<typeof openDevice>>;
beforeEach(async () => {
  device = await openDevice("cuda");
});
afterEach(async () => {
  setFastDma(false);
  await device.close();
  expect(liveObjects()).toBe(0);
});

/** The largest share of `body`'s calls of a driver function that were made with no turn of the event loop between. */
async function largestShareInOneTurn(symbol: string, body: () => Promise<unknown>) {
  const counts = [callCount(symbol)];
  const sample = () => {
    counts.push(callCount(symbol));
    next = setImmediate(sample);
  };
  let next = setImmediate(sample);
  await body();
  clearImmediate(next);
  counts.push(callCount(symbol));
  return Math.max(...counts.slice(1).map((count, turn) => count - counts[turn])) / (counts.at(-1) - counts[0]);
}

/** A filled buffer of 256 MiB, on a stream that already has its staging memory and copies faster than the host. */
async function largeBuffer() {
  const buffer = device.allocate(256 * MiB);
  device.stream.fill(buffer, 7);
  await device.stream.read(buffer.subBuffer(0, MiB));
  setFastDma(true);
  return buffer;
}

test("during a large read, when DMA is faster than the host's copy", async () => {
  using buffer = await largeBuffer();
  const into = new Uint8Array(buffer.byteLength);
  expect(await largestShareInOneTurn("cuMemcpyAsync", () => device.stream.read(buffer, into))).toBeLessThan(0.5);
  expect(Buffer.alloc(into.length, 7).equals(into)).toBe(true);
});

test("during a large write from a backlog", async () => {
  using buffer = await largeBuffer();
  const open = await closeGate(device.stream);
  for (let turn = 0; turn < 400; turn++) device.stream.fill(buffer.subBuffer(0, 1), 1);
  device.stream.write(buffer, new Uint8Array(buffer.byteLength));
  open();
  expect(await largestShareInOneTurn("cuMemcpyAsync", () => device.synchronize())).toBeLessThan(0.5);
});

test("while a long backlog goes to a device that keeps up with it", async () => {
  using counter = Tensor.zeros([1], { device, dtype: "uint8" });
  const open = await closeGate(device.stream);
  for (let turn = 0; turn < 20_000; turn++) counter.fill(turn % 256);
  setFastDma(true);
  open();
  expect(await largestShareInOneTurn("cuMemsetD8Async", () => device.synchronize())).toBeLessThan(0.5);
  expect(await counter.read()).toEqual(Uint8Array.of(19_999 % 256));
});

// The double aborts if the event loop's thread gives it a copy from host to host.
test("during copies within pinned memory, our own and adopted", async () => {
  const data = Uint8Array.from({ length: 2 * MiB }, (_, index) => index % 251);
  using source = device.allocate(data.length, { memory: "pinned" });
  using destination = device.allocate(data.length, { memory: "pinned" });
  device.stream.write(source, data);
  device.stream.copy(source, destination);
  await device.synchronize();
  const { handle, byteOffset } = destination.native;
  using adopted = device.wrapBuffer(handle + BigInt(byteOffset + 8), { byteLength: MiB });
  device.stream.copy(adopted, source.subBuffer(0, MiB));
  expect(Buffer.compare(await device.stream.read(source.subBuffer(0, MiB)), data.subarray(8, MiB + 8))).toBe(0);
});
