import { roundDown } from "@halyard/bytes";
import { powerOfTwoFrom } from "./range.ts";

const MIN_BYTES = 1 << 16;
const MAX_IDLE_BYTES = 1 << 27;

/** Reuses the backend's own staging buffers, in sizes that are powers of two. */
export class BufferPool {
  readonly #device: GPUDevice;
  readonly #label: string;
  readonly #usage: number;
  /** The most recently used is last. */
  readonly #idle: { buffer: GPUBuffer; size: number }[] = [];

  constructor(device: GPUDevice, label: string, usage: number) {
    this.#device = device;
    this.#label = label;
    this.#usage = usage;
  }

  /** A buffer of at least `byteLength` bytes, with any contents. */
  take(byteLength: number): GPUBuffer {
    const size = powerOfTwoFrom(Math.max(byteLength, MIN_BYTES));
    const position = this.#idle.findLastIndex((entry) => entry.size === size);
    const [reused] = position < 0 ? [] : this.#idle.splice(position, 1);
    if (reused !== undefined) return reused.buffer;
    const allowed = Math.min(size, roundDown(this.#device.limits.maxBufferSize, 4));
    return this.#device.createBuffer({ label: this.#label, size: allowed, usage: this.#usage });
  }

  give(buffer: GPUBuffer): void {
    this.#idle.push({ buffer, size: powerOfTwoFrom(buffer.size) });
  }

  /** Destroys the longest unused until `maxBytes` are left. Every command that uses them must have been submitted. */
  trim(maxBytes = MAX_IDLE_BYTES): void {
    let keptBytes = 0;
    const lastDropped = this.#idle.findLastIndex(({ size }) => {
      keptBytes += size;
      return keptBytes > maxBytes;
    });
    for (const { buffer } of this.#idle.splice(0, lastDropped + 1)) buffer.destroy();
  }
}
