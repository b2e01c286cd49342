import { openDevice, Tensor } from "@halyard/core";
import { poolAllocator } from "@halyard/core/plugin";
import "@halyard/cpu";
import { gpuBufferOf } from "@halyard/webgpu";
import { describe, expect, test } from "vitest";
import { GPUBufferUsage, open, readRaw, requestCallersDevice, STORAGE } from "../support/device.ts";

describe("gpuBufferOf", () => {
  test("gives the buffer of a tensor, and of a view that starts it", async () => {
    const device = await open();
    using x = Tensor.from([1, 2, 3, 4], { device });
    await device.synchronize();
    expect(new Float32Array(await readRaw(device.native, gpuBufferOf(x)), 0, 4)).toEqual(Float32Array.of(1, 2, 3, 4));
    expect(gpuBufferOf(x.reshape([2, 2]).select(0, 0))).toBe(gpuBufferOf(x));
  });

  test("refuses all that a library would misread, and its advice works", async () => {
    const device = await open();
    await using cpu = await openDevice("cpu");
    using x = Tensor.zeros([2, 2], { device });
    const views = [x.select(0, 1), x.permute([1, 0]), x.select(0, 0).broadcastTo([3, 2])];
    const allocator = poolAllocator(device.allocator);
    const [, pooled] = [0, 1].map(() => Tensor.zeros([4], { device, allocator }));
    for (const [tensor, message] of [
      [views[0], /starts at byte 8/],
      [views[1], /strides \[1, 2\]/],
      [views[2], /not contiguous/],
      [pooled, /starts at byte.*pool/],
      [Tensor.zeros([0], { device }), /no elements/],
      [Tensor.zeros([1], { device: cpu }), /is on cpu:0/],
      [x.buffer, /must be a Tensor.*DeviceBuffer/],
    ]) {
      expect(() => gpuBufferOf(tensor)).toThrow(
        expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringMatching(message) }),
      );
    }
    for (const view of views) expect(gpuBufferOf(view.clone())).not.toBe(gpuBufferOf(x));
    x.dispose();
    expect(() => gpuBufferOf(x)).toThrow(expect.objectContaining({ code: "DISPOSED" }));
  });
});

describe("bufferUsage", () => {
  const code = `
    @vertex fn place(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }`;

  test("lets tensors be the vertices, indices and counts of a draw", async () => {
    const device = await open({ bufferUsage: ["vertex", "index", "indirect"] });
    const gpu = device.native;
    using leftHalf = Tensor.from([0, -9, 0, 9, -9, 0], { device });
    using indices = Tensor.from([0, 1, 2], { device, dtype: "uint32" });
    using counts = Tensor.from([3, 1, 0, 0, 0], { device, dtype: "uint32" });
    using image = device.createImage({ width: 2, height: 1, format: "r32float" });
    const module = gpu.createShaderModule({ code });
    const pipeline = gpu.createRenderPipeline({
      layout: "auto",
      vertex: {
        module,
        buffers: [{ arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: "float32x2" }] }],
      },
      fragment: { module, targets: [{ format: "r32float" }] },
    });
    const draw = (queue) => {
      const commands = gpu.createCommandEncoder();
      const view = image.native.createView();
      const pass = commands.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
      pass.setPipeline(pipeline);
      pass.setVertexBuffer(0, gpuBufferOf(leftHalf));
      pass.setIndexBuffer(gpuBufferOf(indices), "uint32");
      pass.drawIndexedIndirect(gpuBufferOf(counts), 0);
      pass.end();
      queue.submit([commands.finish()]);
    };
    device.stream.external(draw, { reads: [leftHalf, indices, counts], writes: [image] });
    expect(new Float32Array((await image.read()).buffer)).toEqual(Float32Array.of(1, 0));
  });

  test("adds only what was asked for, on an adopted device too", async () => {
    const usageWith = async (options) => gpuBufferOf(Tensor.empty([1], { device: await open(options) })).usage;
    expect(await usageWith({})).toBe(STORAGE);
    const native = await requestCallersDevice();
    expect(await usageWith({ native, bufferUsage: ["vertex"] })).toBe(STORAGE | GPUBufferUsage.VERTEX);
  });

  test.each(["vertex", ["vertices"], [GPUBufferUsage.VERTEX], null].map((value) => [value]))(
    "refuses %j",
    async (bufferUsage) => {
      await expect(open({ bufferUsage })).rejects.toMatchObject({
        code: "INVALID_ARGUMENT",
        message: expect.stringContaining('"vertex", "index" and "indirect"'),
      });
    },
  );
});
