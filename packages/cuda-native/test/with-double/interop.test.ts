import { openDevice, Tensor } from "@halyard/core";
import "@halyard/cuda-native";
import { expect, test, vi } from "vitest";
import { cu, inContext, make } from "../support/foreign.ts";

const NON_BLOCKING = 1;
const refusal = (text: string) =>
  expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringContaining(text) });

test("a caller's pointer, stream and event are used in order, and outlive the device", async () => {
  const device = await openDevice("cuda");
  const context = make("cuDevicePrimaryCtxRetain", 0);
  expect(device.native).toBe(context);
  const [pointer, stream, event] = inContext(context, () => [
    make("cuMemAlloc_v2", 8),
    make("cuStreamCreate", NON_BLOCKING),
    make("cuEventCreate", 0),
  ]);
  inContext(context, () => {
    cu("cuMemsetD8Async", pointer, 1, 8, stream);
    cu("cuEventRecord", event, stream);
  });

  const release = vi.fn();
  const buffer = device.wrapBuffer(pointer, { byteLength: 8, release });
  const wrapped = device.wrapStream(stream);
  device.stream.waitFor(device.wrapEvent(event));
  device.stream.fill(buffer.subBuffer(2), 2);
  // Foreign work finds the device's context current.
  wrapped.external((native) => cu("cuMemsetD8Async", pointer + 4n, 3, 4, native), { writes: [buffer] });
  expect([...(await device.stream.read(buffer))]).toEqual([1, 1, 2, 2, 3, 3, 3, 3]);
  expect([buffer.native, wrapped.native]).toEqual([{ handle: pointer, byteOffset: 0 }, stream]);

  await device.close();
  expect(release).toHaveBeenCalledOnce();
  inContext(context, () => {
    cu("cuEventDestroy_v2", event);
    cu("cuStreamDestroy_v2", stream);
    cu("cuMemFree_v2", pointer);
  });
  cu("cuDevicePrimaryCtxRelease_v2", 0);
});

test("a caller's context is adopted, stays current on its thread, and outlives the device", async () => {
  const context = make("cuCtxCreate_v4", 0, 0, 1);
  for (const options of [{ native: context }, {}]) {
    await using device = await openDevice("cuda", options);
    expect(device.info.description).toContain("native" in options ? "Test double 1" : "Test double 0");
    using tensor = Tensor.from(Int32Array.of(4), { device });
    expect(await tensor.read()).toEqual(Int32Array.of(4));
  }
  expect(make("cuCtxGetCurrent")).toBe(context);
  cu("cuMemFree_v2", make("cuMemAlloc_v2", 1));
  make("cuCtxPopCurrent_v2");
});

test("a pointer that is not aligned takes fills, and is refused for typed use", async () => {
  await using device = await openDevice("cuda");
  using owner = device.allocate(16);
  using buffer = device.wrapBuffer(owner.native.handle + BigInt(owner.native.byteOffset + 1), { byteLength: 8 });
  device.stream.fill(buffer, Uint8Array.of(1, 2, 3, 4));
  expect([...(await device.stream.read(buffer))]).toEqual([1, 2, 3, 4, 1, 2, 3, 4]);
  expect(() => Tensor.fromBuffer(buffer, { dtype: "int32", shape: [2] })).toThrow(refusal(""));
});

test("handles that cannot be used are refused with the reason", async () => {
  await using device = await openDevice("cuda");
  await using second = await openDevice("cuda:1");
  const pointer = inContext(device.native, () => make("cuMemAlloc_v2", 64));
  expect(() => device.wrapBuffer(pointer)).toThrow(refusal("byteLength"));
  expect(() => device.wrapBuffer(Number(pointer), { byteLength: 8 })).toThrow(refusal("CUdeviceptr as a bigint"));
  expect(() => device.wrapBuffer(pointer + 8n, { byteLength: 57 })).toThrow(refusal("ends 56 bytes after"));
  expect(() => device.wrapBuffer(4096n, { byteLength: 8 })).toThrow(refusal("knows no memory"));
  expect(() => second.wrapBuffer(pointer, { byteLength: 8 })).toThrow(refusal("on GPU 0"));
  expect(() => second.wrapStream(device.stream.native)).toThrow(refusal("another context"));
  expect(() => device.wrapStream(4096n)).toThrow(refusal("nothing in this process"));
  expect(() => device.wrapEvent(0n)).toThrow(refusal("nothing in this process"));
  await expect(openDevice("cuda", { native: 123n })).rejects.toEqual(refusal("CUcontext"));
  inContext(device.native, () => cu("cuMemFree_v2", pointer));
});

test("an empty array's null pointer can be adopted", async () => {
  await using device = await openDevice("cuda");
  using buffer = device.wrapBuffer(0n, { byteLength: 0 });
  expect(await device.stream.read(buffer)).toEqual(new Uint8Array());
});

test("the default stream can be adopted", async () => {
  await using device = await openDevice("cuda");
  using stream = device.wrapStream(0n);
  using tensor = Tensor.from(Int32Array.of(4), { device, stream });
  expect(await tensor.read()).toEqual(Int32Array.of(4));
});
