// Small pieces that many cases are made of.

import type { Device, DeviceBuffer, DeviceImage, Stream } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { check, equal, rejectsCode } from "./assert.ts";

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** y = y * a + x, in wrapping integers: it is exact, and two launches give another result in the other order. */
export const multiplyAdd = kernel(
  { a: "uint32", x: input("uint32"), y: output("uint32") },
  ({ a, x, y }, [i]) => y.set(i, y.at(i).mul(a).add(x.at(i))),
  { name: "multiplyAdd" },
);

/** The bytes 0, 1, 2, … */
export function ramp(byteLength: number): Uint8Array {
  return Uint8Array.from({ length: byteLength }, (_, index) => index);
}

export function repeated(byte: number, byteLength: number): Uint8Array {
  return new Uint8Array(byteLength).fill(byte);
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** What `Stream.fill` does, on the host. */
export function fillWithPattern(bytes: Uint8Array, pattern: Uint8Array): void {
  for (let index = 0; index < bytes.length; index++) bytes[index] = pattern[index % pattern.length] as number;
}

/** Reads the buffer on its device's own stream. A number stands for that byte throughout. */
export async function expectBytes(
  buffer: DeviceBuffer,
  expected: number | ArrayLike<number>,
  what = "the buffer",
): Promise<void> {
  const wanted = typeof expected === "number" ? repeated(expected, buffer.byteLength) : expected;
  equal(await buffer.device.stream.read(buffer), wanted, what);
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Polls between turns of the event loop, for up to some 20 seconds. */
export async function eventually(condition: () => boolean, expectation: string): Promise<void> {
  for (let round = 0; round < 200 && !condition(); round++) await sleep(round);
  check(condition(), expectation);
}

/** `promise` should be blocked: gives it time to settle, and fails if it does. */
export async function staysPending(promise: Promise<unknown>, what: string): Promise<void> {
  const pending = Symbol("pending");
  check((await Promise.race([promise, sleep(15).then(() => pending)])) === pending, `${what} is still waiting`);
}

/** A round trip, with a launch where the device has kernels. */
export async function expectWorking(device: Device): Promise<void> {
  using buffer = device.allocate(8);
  const [x, y] = [buffer.subBuffer(0, 4), buffer.subBuffer(4)];
  device.stream.write(buffer, Uint32Array.of(1, 2));
  if (device.info.kernelDTypes.includes("uint32")) device.stream.launch(multiplyAdd, [1], { a: 3, x, y });
  else device.stream.fill(y, Uint32Array.of(7));
  await expectBytes(buffer, bytesOf(Uint32Array.of(1, 7)), `a new buffer of ${device.name}`);
}

/** Keeps the device itself busy for a while, so that a missing wait shows. A host task would only hold up core. */
export function keepBusy(stream: Stream): void {
  using ballast = stream.device.allocate(2 * MIB, { stream });
  for (let round = 0; round < 8; round++) stream.fill(ballast, round);
}

export const PLANNED_FAILURE = "a planned failure";

/** Issues a command that fails in the background, and should have written `target`. */
export function failToWrite(stream: Stream, target: DeviceBuffer | DeviceImage): void {
  const submit = () => {
    throw new Error(PLANNED_FAILURE);
  };
  stream.external(submit, { writes: [target] });
}

/** Marks `target` as unwritten, and takes the failure off its device's stream. */
export async function spoil(target: DeviceBuffer | DeviceImage): Promise<void> {
  failToWrite(target.device.stream, target);
  await rejectsCode("EXECUTION_FAILED", target.device.stream.synchronize(), PLANNED_FAILURE);
}
