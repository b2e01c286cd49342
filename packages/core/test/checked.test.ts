// What a checked device refuses at the call, and what its checks cost in launches. On a test double.

import { inspect } from "node:util";
import { openDevice, Tensor } from "@halyard/core";
import { input, inputImage, kernel, loop, output, print, sum } from "@halyard/core/kernel";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openDouble, registerDouble } from "./doubles/backend.ts";

const FLAT = { x: input("int32"), y: output("int32") };
const copy = kernel(FLAT, ({ x, y }, [i]) => y.set(i, x.at(i)), { name: "copy" });
const counting = (device, length) =>
  Tensor.from(
    Int32Array.from({ length }, (_, index) => index),
    { device },
  );

beforeEach(() => void vi.spyOn(console, "warn").mockImplementation(() => {}));
afterEach(() => void vi.restoreAllMocks());

test.each([
  ['no option "dType"', ({ device }) => Tensor.zeros([1], { device, dType: "int8" })],
  ['no option "steam"', ({ y }) => y.fill(1, { steam: 1 })],
  ['no option "lable"', ({ device }) => device.allocate(1, { lable: "" })],
  ["takes no more arguments", ({ device, y }) => device.stream.write(y.buffer, new Uint8Array(1), 4)],
  ['no parameter "z"; it has x, y', ({ device, x, y }) => device.stream.launch(copy, [1], { x, y, z: 1 })],
  ["stores nothing", ({ launch }) => launch(kernel(FLAT, ({ x }, [i]) => x.at(i)))],
  ["ignores the rest", ({ launch }) => launch(kernel(FLAT, ({ y }, [i]) => y.set(i, 0, 5)))],
  ['no option "stp"', ({ launch }) => launch(kernel(FLAT, ({ y }) => loop(0, 1, (i) => y.set(i, 1), { stp: 2 })))],
  ['no option "nmae"', ({ launch }) => launch(kernel(FLAT, ({ y }) => y.set(0, 1), { nmae: "" }))],
  ["a string cannot hold", ({ launch }) => launch(kernel(FLAT, (_, [i]) => print(`at ${i}`)))],
])("the slip that says %j is an error on a checked device alone", async (message, slip) => {
  for (const checked of [false, true]) {
    const device = await openDouble({}, { checked, onPrint() {} });
    const [x, y] = [counting(device, 1), counting(device, 1)];
    const attempt = expect(() => slip({ device, x, y, launch: (each) => device.stream.launch(each, [1], { x, y }) }));
    if (checked)
      attempt.toThrow(expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringContaining(message) }));
    else attempt.not.toThrow();
  }
});

test("an unknown option of a checked device is an error", async () => {
  await expect(openDevice(registerDouble(), { checked: true, memorylimit: 1 })).rejects.toThrow(
    "did you mean memoryLimit",
  );
});

test("a launch whose sizes prove its indices runs no check, in place too, and an unchecked one never does", async () => {
  const launchesOf = async (checked, length, isInPlace = false) => {
    const device = await openDouble({}, { checked });
    const y = counting(device, 8);
    device.stream.launch(copy, [8], { x: isInPlace ? y : counting(device, length), y });
    await device.synchronize().catch(() => {});
    return device.native.calls.launch;
  };
  expect(
    await Promise.all([launchesOf(true, 8), launchesOf(true, 8, true), launchesOf(false, 7), launchesOf(true, 7)]),
  ).toEqual([1, 1, 1, 2]);
});

test("a linear index is found outside exactly when some round has it there, though it wraps around", async () => {
  const device = await openDouble({ delay: undefined }, { checked: true });
  const parameters = { ...FLAT, start: "int32", end: "int32", first: "int32", stride: "int32" };
  const indexOf = ({ first, stride }, j) => j.mul(stride).add(first);
  const walk = kernel(parameters, (inputs) =>
    inputs.y.set(
      0,
      sum(inputs.start, inputs.end, (j) => inputs.x.at(indexOf(inputs, j))),
    ),
  );
  const [x, y] = [counting(device, 40), counting(device, 1)];
  const small = fc.integer({ min: -3, max: 45 });
  // The large strides wrap around to the inside, at the last round or at every other one.
  const stride = fc.constantFrom(0, 1, 2, -1, -(2 ** 31), 2 ** 30, 0x55555556, 2 ** 28 + 1);
  const outcomes = new Set();
  for (const scalars of fc.sample(fc.record({ start: small, end: small, first: small, stride }), {
    seed: 1,
    numRuns: 400,
  })) {
    const { start, end, first, stride } = scalars;
    const indices = Array.from({ length: end - start }, (_, step) => (Math.imul(start + step, stride) + first) | 0);
    device.stream.launch(walk, [1], { x, y, ...scalars });
    const failed = await device.synchronize().then(
      () => false,
      () => true,
    );
    expect(failed, JSON.stringify(scalars)).toBe(indices.some((index) => index < 0 || index >= 40));
    outcomes.add(failed);
  }
  expect(outcomes.size).toBe(2);
});

test("an index that is not linear is checked in every round", async () => {
  const device = await openDouble({}, { checked: true });
  const gather = kernel({ ...FLAT, at: input("int32") }, ({ x, y, at }) =>
    y.set(
      0,
      sum(0, 8, (j) => x.at(at.at(j))),
    ),
  );
  const at = Tensor.from([0, 0, 0, 0, 0, 9, 0, 0], { device, dtype: "int32" });
  device.stream.launch(gather, [1], { x: counting(device, 2), y: counting(device, 1), at });
  await expect(device.synchronize()).rejects.toThrow("loads x[9]");
});

test("a kernel with as many arrays as the device takes can still be checked", async () => {
  const device = await openDouble({ limits: { maxKernelArrays: 2 } }, { checked: true });
  device.stream.launch(copy, [3], { x: counting(device, 2), y: counting(device, 3) });
  await expect(device.synchronize()).rejects.toThrow("loads x[2], which is outside the shape [2]");
});

test.each([false, true])("a pixel outside an image is named (native images: %s)", async (nativeImages) => {
  const device = await openDouble({ nativeImages }, { checked: true });
  const red = kernel({ image: inputImage("r32float"), y: output("float32") }, ({ image, y }, [i]) =>
    y.set(i, image.at(1, i)[0]),
  );
  const image = device.createImage({ width: 3, height: 2, format: "r32float" });
  device.stream.launch(red, [4], { image, y: Tensor.empty([4], { device }) });
  await expect(device.synchronize()).rejects.toThrow("loads image[1, 3], which is outside the shape [2, 3]");
});

test("print goes to console.log by default, and what onPrint throws is the device's to report", async () => {
  const hello = kernel({}, () => print("100%", "d"));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const [plain, throwing] = [await openDouble(), await openDouble({}, { onPrint: () => JSON.parse("{") })];
  for (const { stream } of [plain, throwing]) stream.launch(hello, [1], {});
  await plain.synchronize();
  expect(log.mock.calls).toEqual([["100% d"]]);
  await expect(throwing.synchronize()).rejects.toThrow("onPrint threw");
  expect(console.warn).not.toHaveBeenCalled();
});

test("console.log of a kernel's value points to print", () => {
  let shown = "";
  kernel(FLAT, ({ x, y }, [i]) => {
    shown = inspect({ value: x.at(i) }, { breakLength: Infinity });
    y.set(i, 0);
  });
  expect(shown).toMatch(/^\{ value: Value<int32> \(.*use print\(\).*\) \}$/);
});
