import { HalyardError } from "@halyard/core";

interface Handles {
  GPUDevice: GPUDevice;
  GPUBuffer: GPUBuffer;
  GPUTexture: GPUTexture;
}

/**
 * The name of a value's class. That is its tag in browsers and Dawn, and for Halyard's own objects, whose classes a
 * minifier renames. Deno's objects have no tag of their own.
 */
export function typeNameOf(value: unknown): string {
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return tag === "Object" ? value?.constructor?.name || tag : tag;
}

/** Checks a caller's WebGPU object by name, since in Node there is no global class to compare it with. */
export function checkHandle<Name extends keyof Handles>(value: unknown, expected: Name, name: string): Handles[Name] {
  const actual = typeNameOf(value);
  if (actual === expected || value?.constructor?.name === expected) return value as Handles[Name];
  throw new HalyardError("INVALID_ARGUMENT", `on webgpu, ${name} must be a ${expected}, but its type is ${actual}`);
}
