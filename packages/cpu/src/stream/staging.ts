import type { WasmLaunch } from "../compiler/wasm-kernel.ts";
import { addressOf, type CpuBlock, HeapBuffer } from "../memory/buffers.ts";
import type { DeviceMemory } from "../memory/device-memory.ts";
import { copying, type HostWork } from "./host-work.ts";

interface StandIn {
  readonly original: CpuBlock;
  readonly copy: CpuBlock;
  written: boolean;
}

/** Copies of a launch's wrapped arrays, in the device's memory, where kernels can reach them. */
export class Staging {
  readonly #memory: DeviceMemory;
  readonly #standIns: StandIn[] = [];
  /** One for each array, once `enter` has finished. */
  addresses: WasmLaunch["addresses"] | undefined;

  constructor(memory: DeviceMemory) {
    this.#memory = memory;
  }

  /** Outputs are copied in too, since a kernel may read them or leave elements as they are. */
  *enter(arrays: readonly CpuBlock[], writable: readonly boolean[]): HostWork {
    const addresses = arrays.map((array, index) => addressOf(array) ?? this.#standIn(array, writable[index] === true));
    for (const { original, copy } of this.#standIns) yield* copying(this.#memory, original, copy, copy.byteLength);
    this.addresses = addresses;
  }

  /** Copies the outputs back if the launch ran, and frees the copies. */
  *leave(): HostWork {
    try {
      for (const { original, copy, written } of this.#standIns) {
        if (written && this.addresses) yield* copying(this.#memory, copy, original, copy.byteLength);
      }
    } finally {
      for (const { copy } of this.#standIns) copy.handle.free();
    }
  }

  /** A block that is passed twice has one copy, so that what is stored through one name is loaded through the other. */
  #standIn(block: CpuBlock, written: boolean): number {
    const { handle, byteOffset, byteLength } = block;
    let standIn = this.#standIns.find(
      ({ original }) =>
        original.handle === handle && original.byteOffset === byteOffset && original.byteLength === byteLength,
    );
    if (standIn === undefined) {
      const copy = { handle: new HeapBuffer(this.#memory, Math.max(byteLength, 1)), byteOffset: 0, byteLength };
      standIn = { original: block, copy, written };
      this.#standIns.push(standIn);
    }
    standIn.written ||= written;
    return addressOf(standIn.copy) as number;
  }
}
