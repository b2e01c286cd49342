import { bytesOf, type CpuBlock, HeapBuffer, WrappedBuffer } from "../memory/buffers.ts";
import type { DeviceMemory } from "../memory/device-memory.ts";

/** The heap never shrinks, so a long queue of writes must not make it grow without bound. */
const MAX_HEAP_BYTES = 2 ** 26;

/**
 * Keeps the data of writes that must wait for their turn. In the device's memory it lands on pages that are already
 * mapped, and workers finish the write with no help from this thread. Past a bound, it goes to plain arrays.
 */
export class Snapshots {
  readonly #memory: DeviceMemory;
  #heapBytes = 0;

  constructor(memory: DeviceMemory) {
    this.#memory = memory;
  }

  take(data: Uint8Array): CpuBlock {
    const memory = this.#memory;
    const byteLength = data.length;
    // Growth would detach `data`, were it a view of a memory that is not shared.
    const survivesGrowth = memory.shared || data.buffer !== memory.buffer;
    const inHeap = survivesGrowth && this.#heapBytes + byteLength <= MAX_HEAP_BYTES && memory.hasRoomFor(byteLength);
    const handle = inHeap ? new HeapBuffer(memory, byteLength) : new WrappedBuffer(new Uint8Array(byteLength));
    if (inHeap) this.#heapBytes += byteLength;
    const snapshot = { handle, byteOffset: 0, byteLength };
    memory.copyBytes(data, bytesOf(snapshot));
    return snapshot;
  }

  release({ handle, byteLength }: CpuBlock): void {
    if (handle instanceof HeapBuffer) this.#heapBytes -= byteLength;
    handle.free();
  }
}
