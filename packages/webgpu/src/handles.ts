import { HalyardError } from "@halyard/core";

interface Handles {
  GPUDevice: GPUDevice;
  GPUBuffer: GPUBuffer;
  GPUTexture: GPUTexture;
}

/**
 * Checks a caller's WebGPU object by name, since in Node there is no global class to compare it with. The name is its
 * tag in browsers and Dawn. Deno's objects have no tag of their own, so there it is the name of their class.
 */
export function checkHandle<Name extends keyof Handles>(value: unknown, expected: Name, name: string): Handles[Name] {
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  const className: string | undefined = value?.constructor?.name;
  if (tag === expected || className === expected) return value as Handles[Name];
  const actual = className || tag;
  throw new HalyardError("INVALID_ARGUMENT", `on webgpu, ${name} must be a ${expected}, but its type is ${actual}`);
}
