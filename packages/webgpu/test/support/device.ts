import { openDevice } from "@halyard/core";
import "@halyard/webgpu";
import { onTestFinished, vi } from "vitest";
import { create, globals } from "webgpu";

export const { GPUBufferUsage, GPUTextureUsage, GPUMapMode } = globals;
export const STORAGE = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;

/** The Dawn instance of the code that calls Halyard. Dawn crashes if it is collected. */
export const callersGpu = create([]);

/** A device that closes with the test. */
export async function open(options = {}) {
  const device = await openDevice("webgpu", options);
  onTestFinished(() => device.close());
  return device;
}

/** A GPUDevice with the default limits and no features, as an application would have. */
export async function requestCallersDevice() {
  const device = await (await callersGpu.requestAdapter()).requestDevice();
  onTestFinished(() => device.destroy());
  return device;
}

/** Reads a GPUBuffer without Halyard. */
export async function readRaw(device, buffer) {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}

/** Counts the calls of a GPUDevice's method, from now until the test ends. */
export function spyOn(device, method: string) {
  const spy = vi.spyOn(Object.getPrototypeOf(device), method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** The code of a promise's rejection, or "fulfilled". */
export const outcomeOf = (promise) =>
  promise.then(
    () => "fulfilled",
    (error) => error.code,
  );
