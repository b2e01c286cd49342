import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { checkResult, DEVIATION, MEAN, plainLoop, preprocess, testCard, toFrame } from "../src/index.ts";

vi.setConfig({ testTimeout: 120_000 });

const device = await openDevice("cpu");
afterAll(() => device.close());

async function onDevice(frame, size) {
  using planes = Tensor.empty([3, size, size], { device });
  preprocess(frame, planes);
  return await planes.read();
}

const greyRow = (...levels) => ({
  width: levels.length,
  height: 1,
  pixels: Uint8Array.from(levels.flatMap((level) => [level, level, level])),
});

test.each([
  ["the kernel", onDevice],
  ["the plain loop", plainLoop],
])("%s samples at half-pixel centres, and normalises each plane", async (_, run) => {
  for (const [frame, row] of [
    [greyRow(0, 100), [0, 25, 75, 100]],
    [greyRow(0, 100, 200, 240), [50, 220]],
  ]) {
    const expected = [0, 1, 2].flatMap((c) => row.flatMap(() => row.map((level) => (level - MEAN[c]) / DEVIATION[c])));
    expect([...(await run(frame, row.length))]).toEqual(expected.map((value) => expect.closeTo(value, 5)));
  }
});

test("a frame of the result's size comes back unchanged", async () => {
  const frame = testCard(37, 37);
  expect(toFrame(await onDevice(frame, 37), 37)).toEqual(frame);
});

test("the kernel agrees with the plain loop on noise of any shape", async () => {
  const frames = fc
    .tuple(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 40 }))
    .chain(([width, height]) =>
      fc
        .uint8Array({ minLength: 3 * width * height, maxLength: 3 * width * height })
        .map((pixels) => ({ width, height, pixels })),
    );
  await fc.assert(
    fc.asyncProperty(frames, fc.integer({ min: 1, max: 50 }), async (frame, size) => {
      expect(checkResult(frame, size, await onDevice(frame, size))).toBeLessThan(1e-4);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.each([0.01, Number.NaN])("the check refuses a result with one value off by %d", (error) => {
  const frame = testCard();
  const planes = plainLoop(frame, 16);
  planes[500] += error;
  expect(() => checkResult(frame, 16, planes)).toThrow("differs from the plain loop");
});

test("10,000 frames, two at a time on two streams, run in flat memory", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  using uploads = device.createStream();
  const frames = [testCard(160, 90), testCard(90, 160), testCard(128, 96)];

  async function drain(count) {
    for (let i = 0; i < count; i++) {
      using planes = Tensor.empty([3, 64, 64], { device });
      preprocess(frames[i % frames.length], planes, uploads);
      await planes.read();
    }
  }
  async function memoryAfter(count) {
    await Promise.all([drain(count / 2), drain(count / 2)]);
    collect();
    return { ...device.memoryStats(), heapBytes: process.memoryUsage().heapUsed };
  }

  const early = await memoryAfter(1000);
  const late = await memoryAfter(9000);
  expect(late.liveAllocations).toBe(0);
  // Room for a few more cached blocks, and for 100 bytes of heap a frame.
  expect(late.reservedBytes - early.reservedBytes).toBeLessThan(500_000);
  expect(late.heapBytes - early.heapBytes).toBeLessThan(900_000);
});
