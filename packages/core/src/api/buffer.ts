import { checkSize } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import type { Allocator, MemoryKind } from "../contract/memory.ts";
import type { Ownership } from "../runtime/memory/lease.ts";
import { type MapMode, type Mapping, mapBytes } from "../runtime/memory/mapping.ts";
import { blockOf, checkLive, isHostVisible, subView, type View } from "../runtime/memory/view.ts";
import type { Device } from "./device.ts";
import { promised } from "./promised.ts";
import { BUFFER, deviceOf, INSPECT, notConstructible, publicClass } from "./unwrap.ts";

/** Bytes on a device. One from `device.allocate` owns its memory; any other is a view, which ends with its owner. */
export class DeviceBuffer implements Disposable {
  readonly #view: View;
  readonly #ownership: Ownership | undefined;

  private constructor(view: View, ownership?: Ownership) {
    if (view?.allocation === undefined) throw notConstructible("DeviceBuffer", "device.allocate");
    this.#view = view;
    this.#ownership = ownership;
  }

  /** @internal */
  static of(view: View, ownership?: Ownership): DeviceBuffer {
    return new DeviceBuffer(view, ownership);
  }

  /** The device that holds its memory. */
  get device(): Device {
    return deviceOf(this.#view.allocation.context);
  }

  /** Its size in bytes. */
  get byteLength(): number {
    return this.#view.byteLength;
  }

  /** The kind of memory that it lies in. */
  get memory(): MemoryKind {
    return this.#view.allocation.storage.memory;
  }

  /** Whether `map` needs no copy. */
  get hostVisible(): boolean {
    return isHostVisible(this.#view);
  }

  /** The allocator that its memory came from. Undefined for a wrapped handle. */
  get allocator(): Allocator | undefined {
    return this.#view.allocation.storage.origin.allocator;
  }

  /** The backend's allocation, and where this buffer starts in it. */
  get native(): { handle: unknown; byteOffset: number } {
    checkLive(this.#view, "the buffer").allocation.expose();
    const { handle, byteOffset } = blockOf(this.#view);
    return { handle: handle.native, byteOffset };
  }

  /** A view, at any byte offset, checked against this buffer's own bounds. By default it runs to the end. */
  subBuffer(byteOffset: number, byteLength?: number): DeviceBuffer {
    const view = checkLive(this.#view, "the buffer");
    const start = checkSize(byteOffset, "byteOffset");
    const length =
      byteLength === undefined ? Math.max(view.byteLength - start, 0) : checkSize(byteLength, "byteLength");
    if (start + length > view.byteLength) {
      const call = byteLength === undefined ? `subBuffer(${start}) starts` : `subBuffer(${start}, ${length}) ends`;
      const problem = `${call} at byte ${start + length}, but the buffer has ${view.byteLength} bytes`;
      throw new HalyardError("OUT_OF_RANGE", problem);
    }
    return DeviceBuffer.of(subView(view, start, length));
  }

  /** Gives the bytes to the host after earlier work. From this call to `unmap()`, any other use of them is MAPPED. */
  map(mode: MapMode): Promise<Mapping> {
    return promised(() => mapBytes(this.#view, "the buffer", mode));
  }

  /** Frees an owner's memory once pending work is over, and returns at once. On a view it does nothing. */
  dispose(): void {
    this.#ownership?.end();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  get [BUFFER](): View {
    return this.#view;
  }

  /** @internal */
  [INSPECT](): string {
    const state = this.#view.lease?.ending === undefined ? "" : ", disposed";
    return `DeviceBuffer(${this.byteLength} bytes, ${this.device.name}${state})`;
  }
}
publicClass(DeviceBuffer, "DeviceBuffer");
