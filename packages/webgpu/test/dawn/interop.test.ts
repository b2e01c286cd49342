import { openDevice, Tensor } from "@halyard/core";
import { inputImage, kernel, output } from "@halyard/core/kernel";
import "@halyard/cpu";
import { expect, test, vi } from "vitest";
import {
  GPUBufferUsage,
  GPUTextureUsage,
  open,
  outcomeOf,
  readRaw,
  requestCallersDevice,
  STORAGE,
} from "../support/device.ts";

const double = kernel({ values: output("int32") }, ({ values }, [i]) => values.set(i, values.at(i).mul(2)));
const firstRow = kernel({ image: inputImage("r32float"), row: output("float32") }, ({ image, row }, [x]) =>
  row.set(x, image.at(0, x)[0]),
);

test("the caller's device and buffer are used in place, and outlive close()", async () => {
  const gpu = await requestCallersDevice();
  const buffer = gpu.createBuffer({ size: 12, usage: STORAGE });
  gpu.queue.writeBuffer(buffer, 0, Int32Array.of(1, 2, 3));
  const device = await openDevice("webgpu", { native: gpu });
  const release = vi.fn();
  const values = device.wrapBuffer(buffer, { release });
  expect(device.native).toBe(gpu);
  expect(values.native).toEqual({ handle: buffer, byteOffset: 0 });
  device.stream.launch(double, [3], { values });
  await device.close();

  expect(release).toHaveBeenCalledOnce();
  expect(new Int32Array(await readRaw(gpu, buffer))).toEqual(Int32Array.of(2, 4, 6));
});

test("an adopted device has its own limits, times events without timestamps, and keeps its error scopes", async () => {
  const gpu = await requestCallersDevice();
  const device = await open({ native: gpu });
  expect(device.info.limits).toMatchObject({ maxBufferBytes: 2 ** 28, maxKernelArrays: 8 });
  gpu.pushErrorScope("validation");
  const start = device.stream.record({ timing: true });
  const values = Tensor.from([4], { device, dtype: "int32" });
  device.stream.launch(double, [1], { values });
  gpu.createBuffer({ size: 4, usage: 0 });
  expect(await device.stream.record({ timing: true }).elapsedSince(start)).toBeGreaterThanOrEqual(0);
  expect(await values.toArray()).toEqual([8]);
  expect((await gpu.popErrorScope()).message).toMatch(/usage/i);
});

test("the caller's texture is read in place, and a missing usage fails only the command that needs it", async () => {
  const device = await open();
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.native.createTexture({ size: [2, 2], format: "r32float", usage, mipLevelCount: 2 });
  device.native.queue.writeTexture({ texture }, Float32Array.of(1, 2, 3, 4), { bytesPerRow: 8 }, [2, 2]);
  const image = device.wrapImage(texture);
  expect(image).toMatchObject({ width: 2, height: 2, format: "r32float", native: texture });
  const row = Tensor.zeros([2], { device });
  device.stream.launch(firstRow, [2], { image, row });
  const refused = image.read();
  expect(await row.toArray()).toEqual([1, 2]);
  await expect(refused).rejects.toThrow(/COPY_SRC/);
});

test("foreign work on our handles runs in program order", async () => {
  const device = await open();
  const values = Tensor.from([1, 2], { device, dtype: "int32" });
  const image = device.createImage({ width: 1, height: 1, format: "r32float" });
  device.stream.launch(double, [2], { values });
  device.stream.external(
    (queue) => {
      const { handle, byteOffset } = values.buffer.native;
      queue.writeBuffer(handle, byteOffset, Int32Array.of(10));
      queue.writeTexture({ texture: image.native }, Float32Array.of(7), {}, [1, 1]);
    },
    { writes: [values.buffer, image] },
  );
  device.stream.launch(double, [2], { values });
  expect(await values.toArray()).toEqual([20, 8]);
  expect(await image.read()).toEqual(new Uint8Array(Float32Array.of(7).buffer));
});

test("handles that cannot work are refused at the call", async () => {
  const device = await open();
  const buffer = (descriptor) => device.native.createBuffer({ size: 8, usage: STORAGE, ...descriptor });
  const texture = (descriptor) =>
    device.native.createTexture({ size: [1, 1], format: "r32float", usage: GPUTextureUsage.COPY_DST, ...descriptor });
  expect(() => device.wrapBuffer(texture())).toThrow(/must be a GPUBuffer, but its type is GPUTexture/);
  expect(() => device.wrapBuffer(buffer({ usage: GPUBufferUsage.UNIFORM }))).toThrow(/STORAGE, COPY_SRC and COPY_DST/);
  expect(() => device.wrapBuffer(buffer({ mappedAtCreation: true }))).toThrow(/unmap it/);
  expect(() => device.wrapBuffer(buffer(), { byteLength: 9 })).toThrow(/9 bytes.* has 8/);
  expect(() => device.wrapBuffer(buffer({ size: 6 }))).toThrow(/first 4 bytes/);
  expect(() => device.wrapImage(texture({ format: "bgra8unorm" }))).toThrow(/is bgra8unorm/);
  expect(() => device.wrapImage(texture({ size: [1, 1, 2] }))).toThrow(/1 layer/);
  expect(await outcomeOf(openDevice("webgpu", { native: {} }))).toBe("INVALID_ARGUMENT");
});

test("copies and events pass between cpu and webgpu, both ways", async () => {
  const gpu = await open();
  await using cpu = await openDevice("cpu", { threads: 2 });
  // Past the size of one piece of shared memory, and on no word's edge.
  const length = 700_001;
  const onCpu = Tensor.from(
    Int32Array.from({ length }, (_, i) => i),
    { device: cpu, dtype: "int32" },
  );
  cpu.stream.launch(double, [length], { values: onCpu });
  const onGpu = onCpu.to(gpu);
  gpu.stream.launch(double, [length], { values: onGpu });
  const odd = gpu.allocate(4 * length + 3).subBuffer(3);
  gpu.stream.copy(onGpu.buffer, odd);
  cpu.stream.copy(odd, onCpu.buffer);
  expect((await onCpu.read()).findIndex((value, i) => value !== 4 * i)).toBe(-1);

  const order = [];
  for (const [first, second] of [
    [cpu, gpu],
    [gpu, cpu],
  ]) {
    first.stream.enqueue(() => new Promise((go) => setTimeout(go, 20)).then(() => void order.push(first.name)));
    second.stream.waitFor(first.stream.record());
    second.stream.enqueue(() => void order.push(second.name));
    await second.synchronize();
  }
  expect(order).toEqual(["cpu:0", "webgpu:0", "webgpu:0", "cpu:0"]);
});
