import { roundUp } from "@halyard/bytes";
import { BufferUsage, MEMORY_USAGE } from "../flags.ts";
import type { Range } from "../memory/range.ts";
import { createArgumentsLayout } from "../shader/pipeline.ts";

const CAPACITY_BYTES = 1 << 18;
/** A uniform binding starts on `minUniformBufferOffsetAlignment`, which WebGPU keeps to at most this. */
export const SLOT_BYTES = 256;

/** The `args` and small writes of one submission, which reach the device in a single `writeBuffer`. */
export class UploadBuffer {
  readonly #device: GPUDevice;
  readonly #words = new Uint32Array(CAPACITY_BYTES / 4);
  /**
   * A bind group for each offset and size that `args` have had. One group with a dynamic offset would serve, but some
   * drivers then copy its descriptors for every dispatch.
   */
  readonly #groups = new Map<number, GPUBindGroup>();
  #buffer: GPUBuffer | undefined;
  #usedBytes = 0;
  #latest: { readonly start: number; readonly length: number; readonly group: GPUBindGroup } | undefined;

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  fits(byteLength: number): boolean {
    return this.#usedBytes + byteLength <= CAPACITY_BYTES;
  }

  /** Adds bytes to copy from, starting `shift` bytes into a word. */
  addBytes(data: Uint8Array, shift: number): Range {
    const byteOffset = this.#reserve(shift + data.length) + shift;
    new Uint8Array(this.#words.buffer).set(data, byteOffset);
    return { buffer: this.#native, byteOffset, byteLength: data.length };
  }

  /** Adds a shader's `args`, unless they are the same as the last, and gives the group that binds them. */
  addArguments(words: Uint32Array): GPUBindGroup {
    const latest = this.#latest;
    if (latest?.length === words.length && words.every((word, at) => word === this.#words[latest.start + at])) {
      return latest.group;
    }
    const offset = this.#reserve(words.byteLength);
    const size = this.#usedBytes - offset;
    const key = size * CAPACITY_BYTES + offset;
    const group =
      this.#groups.get(key) ??
      this.#device.createBindGroup({
        layout: createArgumentsLayout(this.#device),
        entries: [{ binding: 0, resource: { buffer: this.#native, offset, size } }],
      });
    this.#groups.set(key, group);
    this.#words.set(words, offset / 4);
    this.#latest = { start: offset / 4, length: words.length, group };
    return group;
  }

  /** Called just before the submission. The queue orders this write after earlier ones, so one buffer serves them all. */
  send(): void {
    if (this.#usedBytes > 0) this.#device.queue.writeBuffer(this.#native, 0, this.#words.buffer, 0, this.#usedBytes);
    this.#usedBytes = 0;
    this.#latest = undefined;
  }

  /** Frees the device's side. The next use makes it again. */
  release(): void {
    this.#groups.clear();
    this.#buffer?.destroy();
    this.#buffer = undefined;
  }

  get #native(): GPUBuffer {
    const usage = MEMORY_USAGE | BufferUsage.UNIFORM;
    this.#buffer ??= this.#device.createBuffer({ label: "halyard uploads", size: CAPACITY_BYTES, usage });
    return this.#buffer;
  }

  #reserve(byteLength: number): number {
    const byteOffset = this.#usedBytes;
    this.#usedBytes += roundUp(byteLength, SLOT_BYTES);
    return byteOffset;
  }
}
