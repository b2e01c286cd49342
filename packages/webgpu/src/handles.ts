import { HalyardError } from "@halyard/core";

interface Handles {
  GPUDevice: GPUDevice;
  GPUBuffer: GPUBuffer;
  GPUTexture: GPUTexture;
}

/** Checks a caller's WebGPU object by its tag, since in Node there is no global class to compare it with. */
export function checkHandle<Name extends keyof Handles>(value: unknown, expected: Name, name: string): Handles[Name] {
  const actual = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (actual === expected) return value as Handles[Name];
  throw new HalyardError("INVALID_ARGUMENT", `on webgpu, ${name} must be a ${expected}, but its type is ${actual}`);
}
