// Halyard shares the driver with other libraries. It neither disturbs them, nor dies of what they do.

import { setTimeout as sleep } from "node:timers/promises";
import { openDevice, Tensor } from "@halyard/core";
import { kernel, output } from "@halyard/core/kernel";
import "@halyard/cuda-native";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { cleanExit, PRELUDE, runScript } from "../support/child.ts";
import {
  beginCapture,
  callCount,
  cu,
  failNext,
  forgetFailures,
  liveObjects,
  STATUS,
  spinningCalls,
} from "../support/foreign.ts";
import { closeGate } from "../support/gate.ts";

const MiB = 2 ** 20;
const increment = kernel({ x: output("int32") }, ({ x }, [i]) => x.set(i, x.at(i).add(1)));

let device: Awaited<ReturnType<typeof openDevice>>;
beforeEach(async () => {
  device = await openDevice("cuda");
});
afterEach(async () => {
  forgetFailures();
  await device.close();
  expect(liveObjects()).toBe(0);
});

/** Uses every kind of call that orders or awaits work, from a backlog too. It gives [401]. */
async function countOnTwoStreams(on = device) {
  using other = on.createStream();
  using x = Tensor.from(Int32Array.of(0), { device: on });
  for (let turn = 0; turn < 400; turn++) on.stream.launch(increment, [1], { x });
  using event = on.stream.record();
  other.launch(increment, [1], { x });
  await event.synchronize();
  return [...(await x.read())];
}

test("a device opens, works and closes during another library's capture, and leaves it valid", async () => {
  const endCapture = beginCapture(device.native);
  const second = await openDevice("cuda");
  const count = await countOnTwoStreams(second).catch((error) => error.message);
  await second.close();
  expect([count, endCapture()]).toEqual([[401], "valid"]);
});

test("foreign work keeps its thread's own capture mode", async () => {
  const endCapture = beginCapture(device.native);
  device.stream.external(() => cu("cuMemAlloc_v2", new BigUint64Array(1), 8));
  await expect(device.synchronize()).rejects.toThrow(`gave ${STATUS.captureUnsupported}`);
  expect(endCapture()).toBe("invalidated");
});

test.each(["cuEventQuery", "cuEventSynchronize", "cuEventCreate", "cuEventRecord", "cuStreamWaitEvent"])(
  "a status of %s that is not sticky costs neither the device nor a result",
  async (symbol) => {
    await countOnTwoStreams();
    for (const after of [0, 1, 2, 3, 5]) {
      const open = await closeGate(device.stream);
      const before = callCount(symbol);
      for (let turn = 0; turn < after; turn++) failNext(symbol, STATUS.success);
      for (let turn = 0; turn < 3; turn++) failNext(symbol, STATUS.captureUnsupported);
      const count = countOnTwoStreams();
      await sleep(5).then(open);
      expect(await count).toEqual([401]);
      expect(callCount(symbol)).toBeGreaterThan(before);
      forgetFailures();
    }
  },
);

test("a driver that never again tells how far a stream has got loses that device alone", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  await using sibling = await openDevice("cuda");
  for (let turn = 0; turn < 1000; turn++) failNext("cuEventQuery", STATUS.invalidValue);
  const waited = device.stream
    .record()
    .synchronize()
    .catch((error) => error);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await waited).toMatchObject({ code: "DEVICE_LOST", message: expect.stringMatching(/INVALID_VALUE.*open/) });
  forgetFailures();
  expect(await countOnTwoStreams(sibling)).toEqual([401]);
});

test("trimming 20 blocks while the GPU is busy spins no core, and leaves a capture valid", async () => {
  const buffers = Array.from({ length: 20 }, () => device.allocate(8 * MiB));
  const open = await closeGate(device.stream);
  const endCapture = beginCapture(device.native);
  const [spins, frees] = [spinningCalls(), callCount("cuMemFree_v2")];
  await sleep(1);
  for (const buffer of buffers) buffer.dispose();
  device.trim();
  await sleep(20).then(open);
  await expect.poll(() => callCount("cuMemFree_v2") - frees, { timeout: 20_000 }).toBe(20);
  expect([spinningCalls() - spins, endCapture()]).toEqual([0, "valid"]);
});

test("a worker that ends with work queued spins no core", async () => {
  const body = `${PRELUDE} Tensor.zeros([2 ** 24], { device: await openDevice("cuda") }).fill(1); process.exit();`;
  const script = `
    import { Worker } from "node:worker_threads";
    import { once } from "node:events";
    await once(new Worker(${JSON.stringify(body)}, { eval: true }), "exit");
    const double = (await import("koffi")).default.load(process.env.HALYARD_CUDA_DRIVER);
    while (double.func("int doubleLiveObjects()")() > 0) await new Promise((resolve) => setTimeout(resolve, 10));
    console.log(double.func("int doubleSpinningCalls()")());`;
  expect(await runScript(script)).toEqual(cleanExit("0"));
});
