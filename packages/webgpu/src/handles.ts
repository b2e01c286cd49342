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

export function wrongType(name: string, expected: string, value: unknown): HalyardError {
  return new HalyardError("INVALID_ARGUMENT", `${name} must be ${expected}, but its type is ${typeNameOf(value)}`);
}

/** Checks a caller's WebGPU object by name, since in Node there is no global class to compare it with. */
export function checkHandle<Name extends keyof Handles>(value: unknown, expected: Name, name: string): Handles[Name] {
  if (typeNameOf(value) === expected || value?.constructor?.name === expected) return value as Handles[Name];
  throw wrongType(`on webgpu, ${name}`, `a ${expected}`, value);
}
