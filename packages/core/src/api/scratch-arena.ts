import { checkSize } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import { Lease } from "../runtime/memory/lease.ts";
import { type OwnedView, reallocate } from "../runtime/memory/owners.ts";
import { blockOf, checkLive, subView, type View } from "../runtime/memory/view.ts";
import { allocateOwned } from "./allocate.ts";
import { DeviceBuffer } from "./buffer.ts";
import type { Device } from "./device.ts";
import { BUFFER, contextOf, viewOf } from "./unwrap.ts";

const WIDEST_ELEMENT_BYTES = 8;
const OPTIONS = { label: "ScratchArena" };

/** A bump allocator for short-lived slices, each aligned for any dtype. */
export class ScratchArena implements Disposable {
  #view: View;
  #owned: OwnedView | undefined;
  /** The lease of the slices taken since the last rewind. */
  #round: Lease;
  #takenBytes = 0;
  #disposed = false;

  /** Makes an arena over a new buffer of `byteLength` bytes. */
  constructor(device: Device, byteLength: number);
  /** Over the caller's buffer; it cannot grow. */
  constructor(buffer: DeviceBuffer);
  constructor(source: Device | DeviceBuffer, byteLength?: number) {
    if (BUFFER in Object(source)) {
      this.#view = viewOf(source, "buffer");
    } else {
      const context = contextOf(source, "device");
      this.#view = this.#owned = allocateOwned(context, checkSize(byteLength, "byteLength"), OPTIONS, ScratchArena);
    }
    this.#round = new Lease(this.#view.lease, "fresh");
  }

  /** How many bytes it has in all, taken or not. */
  get capacity(): number {
    return this.#view.byteLength;
  }

  /** The next `byteLength` bytes, as a view. Throws OUT_OF_RANGE where they do not fit. */
  take(byteLength: number): DeviceBuffer {
    this.#checkLive();
    const length = checkSize(byteLength, "byteLength");
    const misalignment = (blockOf(this.#view).byteOffset + this.#takenBytes) % WIDEST_ELEMENT_BYTES;
    const start = this.#takenBytes + (misalignment === 0 || length === 0 ? 0 : WIDEST_ELEMENT_BYTES - misalignment);
    if (start + length > this.capacity) {
      throw new HalyardError(
        "OUT_OF_RANGE",
        `take(${length}) ends at byte ${start + length}, but the arena has ${this.capacity} bytes; reserve more, or rewind`,
      );
    }
    this.#takenBytes = start + length;
    return DeviceBuffer.of(subView(this.#view, start, length, this.#round));
  }

  /** Ends every slice taken so far. Work that is pending on them still completes correctly. */
  rewind(): void {
    this.#checkLive();
    this.#round.end("ended when its arena was rewound");
    this.#round = new Lease(this.#view.lease, "fresh");
    this.#takenBytes = 0;
  }

  /** Grows the arena to `byteLength`, if it is smaller. Growing also rewinds it. */
  reserve(byteLength: number): void {
    this.#checkLive();
    if (checkSize(byteLength, "byteLength") <= this.capacity) return;
    if (this.#owned === undefined) {
      const problem = `reserve(${byteLength}) cannot grow an arena over the caller's buffer of ${this.capacity} bytes`;
      throw new HalyardError("OUT_OF_RANGE", problem);
    }
    const { context } = this.#owned.allocation;
    this.#view = this.#owned = reallocate(this.#owned, context, byteLength, () =>
      allocateOwned(context, byteLength, OPTIONS, this.reserve),
    );
    this.rewind();
  }

  /** Ends every slice, and frees the memory unless it is the caller's. */
  dispose(): void {
    this.#disposed = true;
    this.#round.end("ended when its arena was disposed");
    this.#owned?.lease.end();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  #checkLive(): void {
    if (this.#disposed) throw new HalyardError("DISPOSED", "the arena was disposed");
    checkLive(this.#view, "the arena's buffer");
  }
}
