import { roundDown, roundUp } from "@halyard/bytes";
import { HalyardError } from "@halyard/core";
import type { Block, BufferImpl } from "@halyard/core/plugin";
import { MEMORY_USAGE } from "../flags.ts";
import { checkHandle } from "../handles.ts";
import type { Range } from "./range.ts";
import { BorrowedResource, OwnedResource, type Resource } from "./resource.ts";

/** One GPUBuffer. Its size is rounded up, so the word around any of its bytes can be copied and bound. */
export class WebGpuBuffer implements BufferImpl {
  readonly resource: Resource<GPUBuffer>;
  readonly #onFree: () => void;

  constructor(resource: Resource<GPUBuffer>, onFree: () => void) {
    this.resource = resource;
    this.#onFree = onFree;
  }

  get native(): GPUBuffer {
    return this.resource.native;
  }

  free(): void {
    this.resource.destroy();
    this.#onFree();
  }
}

/** Where a block lies now. A GPUBuffer that WebGPU refused is replaced by another, so ask only while encoding. */
export function rangeOf({ handle, byteOffset, byteLength }: Block<WebGpuBuffer>): Range {
  return { buffer: handle.native, byteOffset, byteLength };
}

export function createBuffer(device: GPUDevice, byteLength: number, usage: GPUBufferUsageFlags): Resource<GPUBuffer> {
  const descriptor = { label: "halyard buffer", size: roundUp(byteLength, 4), usage };
  return new OwnedResource(device, byteLength, () => device.createBuffer(descriptor));
}

/** Checks the caller's GPUBuffer, and how much of it to adopt. */
export function borrowBuffer(
  native: unknown,
  requestedBytes: number | undefined,
): { resource: Resource<GPUBuffer>; byteLength: number } {
  const buffer = checkHandle(native, "GPUBuffer", "the handle given to wrapBuffer");
  const { size, usage, mapState } = buffer;
  const byteLength = requestedBytes ?? size;
  if ((usage & MEMORY_USAGE) !== MEMORY_USAGE) {
    const message = `wrapBuffer needs the usages STORAGE, COPY_SRC and COPY_DST, but the GPUBuffer has 0x${usage.toString(16)}`;
    throw new HalyardError("INVALID_ARGUMENT", message);
  }
  if (mapState !== "unmapped") {
    throw new HalyardError("INVALID_ARGUMENT", "wrapBuffer was given a GPUBuffer that is mapped; unmap it first");
  }
  if (byteLength > size) {
    throw new HalyardError(
      "OUT_OF_RANGE",
      `wrapBuffer was asked for ${byteLength} bytes, but the GPUBuffer has ${size}`,
    );
  }
  if (roundUp(byteLength, 4) > size) {
    throw new HalyardError(
      "INVALID_ARGUMENT",
      `WebGPU can reach only the first ${roundDown(size, 4)} bytes of a GPUBuffer of ${size}; ` +
        "create it with a multiple of 4, or give wrapBuffer a smaller byteLength",
    );
  }
  return { resource: new BorrowedResource(buffer), byteLength };
}
