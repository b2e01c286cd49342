import type { Span } from "@halyard/bytes";
import { HalyardError } from "@halyard/core";
import type { Block, BufferImpl } from "@halyard/core/plugin";
import type { DeviceMemory } from "./device-memory.ts";

/** Memory that a cpu device can use. */
export interface CpuBuffer extends BufferImpl {
  /** Where it starts in the device's memory; undefined for a wrapped array, which workers cannot reach. */
  readonly address: number | undefined;
  /** For use at once: it may not outlast the next allocation. */
  bytes(byteOffset: number, byteLength: number): Uint8Array;
}

/** A range of a cpu buffer. */
export type CpuBlock = Block<CpuBuffer>;

/** A block's bytes, for use at once. */
export function bytesOf({ handle, byteOffset, byteLength }: CpuBlock): Uint8Array {
  return handle.bytes(byteOffset, byteLength);
}

/** Where a block starts in the device's memory, if it lies there. */
export function addressOf({ handle, byteOffset }: CpuBlock): number | undefined {
  return handle.address === undefined ? undefined : handle.address + byteOffset;
}

/** An allocation in the device's memory. */
export class HeapBuffer implements CpuBuffer {
  readonly address: number;
  /** Only on shared memory: growth detaches the views of any other. */
  readonly hostView: CpuBuffer["hostView"];
  readonly #memory: DeviceMemory;
  readonly #span: Span;
  readonly #byteLength: number;
  #native: Uint8Array | undefined;

  constructor(memory: DeviceMemory, byteLength: number, alignment?: number) {
    this.#span = memory.allocate(byteLength, alignment);
    this.#memory = memory;
    this.#byteLength = byteLength;
    this.address = this.#span.start;
    this.hostView = memory.shared ? this.bytes : undefined;
  }

  get native(): Uint8Array {
    if (!this.#native?.length) this.#native = this.bytes(0, this.#byteLength);
    return this.#native;
  }

  bytes(byteOffset: number, byteLength: number): Uint8Array {
    return this.#memory.bytes(this.address + byteOffset, byteLength);
  }

  free(): void {
    this.#memory.free(this.#span);
    this.#native = undefined;
  }
}

/** An array outside the device's memory. */
export class WrappedBuffer implements CpuBuffer {
  readonly address = undefined;
  readonly hostView = this.bytes;
  readonly native: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.native = bytes;
  }

  bytes(byteOffset: number, byteLength: number): Uint8Array {
    if (this.native.length < byteOffset + byteLength) {
      throw new HalyardError("EXECUTION_FAILED", "a wrapped array's ArrayBuffer was detached or shrunk while in use");
    }
    return this.native.subarray(byteOffset, byteOffset + byteLength);
  }

  free(): void {}
}
