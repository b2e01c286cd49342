import { createRequire } from "node:module";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { liveObjects } from "../support/foreign.ts";

const addon = createRequire(import.meta.url)(`../../prebuilds/linux-${process.arch}/halyard-cuda.node`);
const [DEVICE, PINNED] = [0, 1];
let context: number;

beforeAll(async () => {
  expect(() => addon.retainPrimaryContext(0)).toThrow("startDriver has not succeeded");
  await addon.startDriver(process.env.HALYARD_CUDA_DRIVER);
  context = await addon.retainPrimaryContext(0);
});

test("no JavaScript value crashes it", async () => {
  const detached = new Uint8Array(8);
  structuredClone(detached.buffer, { transfer: [detached.buffer] });
  const stream = addon.createStream(context);
  const memory = [addon.allocate(context, DEVICE, 64), addon.allocate(context, PINNED, 64)];
  const ids = [context, stream, ...memory, addon.record(stream, false), addon.createGraph(context)];
  const junk = [
    -1,
    0,
    0.5,
    63,
    65,
    2 ** 32,
    2 ** 53,
    Number.NaN,
    "",
    "a\0",
    null,
    undefined,
    {},
    true,
    Symbol(),
    -1n,
    8n,
    2n ** 64n,
  ];
  const arrays = [detached, new Uint8Array(65), new Uint8Array(3), new Float32Array(4), new ArrayBuffer(4), () => {}];
  const value = fc.constantFrom(...ids, ...ids, ...junk, ...arrays);
  const names = Object.keys(addon).filter((name) => !["destroy", "closeContext"].includes(name));
  let refused = 0;
  for (const [name, args] of fc.sample(fc.tuple(fc.constantFrom(...names), fc.array(value, { maxLength: 10 })), {
    seed: 1,
    numRuns: 6000,
  })) {
    try {
      await addon[name](...args);
    } catch (error) {
      expect(error).toBeInstanceOf(Error);
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(5000);
});

test("a range must lie inside its memory, and the host must be able to see it", () => {
  const stream = addon.createStream(context);
  const [device, pinned] = [addon.allocate(context, DEVICE, 64), addon.allocate(context, PINNED, 64)];
  expect(() => addon.copy(stream, device, 1, pinned, 0, 64)).toThrow("64 bytes at offset 1 leave memory of 64 bytes");
  expect(() => addon.copyRows(stream, device, 0, 2 ** 32 - 1, pinned, 0, 8, 8, 2 ** 32 - 1)).toThrow("leave memory");
  expect(() => addon.fill(stream, device, 2 ** 53 - 1, 2 ** 53 - 1, Uint8Array.of(1))).toThrow("leave memory");
  expect(() => addon.copyIn(pinned, 60, new Uint8Array(5))).toThrow("leave memory");
  expect(() => addon.view(device, 0, 64)).toThrow("the host cannot see");
  expect(() => addon.query(stream)).toThrow("must be the number of an event");
});

test("destroying memory detaches its views, and its number is then refused", () => {
  const pinned = addon.allocate(context, PINNED, 64);
  const bytes = new Uint8Array(addon.view(pinned, 0, 64));
  addon.destroy(pinned);
  expect(bytes.length).toBe(0);
  expect(() => addon.view(pinned, 0, 64)).toThrow("has not been destroyed");
});

test("a context outlives what was made in it, and is then released off the event loop", async () => {
  await addon.closeContext(await addon.retainPrimaryContext(0));
  const before = liveObjects();
  const second = await addon.retainPrimaryContext(1);
  const stream = addon.createStream(second);
  await addon.closeContext(second);
  expect(liveObjects()).toBe(before + 2);
  addon.destroy(stream);
  await expect.poll(liveObjects, { timeout: 20_000 }).toBe(before);
});
