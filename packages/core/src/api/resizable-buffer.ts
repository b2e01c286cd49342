import { checkFlag, checkSize } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import { knownOptions } from "../base/slips.ts";
import type { DeviceContext } from "../runtime/device/context.ts";
import { Lease } from "../runtime/memory/lease.ts";
import { type OwnedView, reallocate } from "../runtime/memory/owners.ts";
import { subView } from "../runtime/memory/view.ts";
import { ALLOCATE_OPTIONS, type AllocateOptions, allocateOwned, checkAllocateOptions } from "./allocate.ts";
import { DeviceBuffer } from "./buffer.ts";
import type { Device } from "./device.ts";
import { contextOf } from "./unwrap.ts";

/** Storage that is reused from run to run. Nothing is allocated before first use; contents do not survive. */
export class ResizableBuffer implements Disposable {
  readonly #home: DeviceContext;
  readonly #options: AllocateOptions;
  #context: DeviceContext;
  #storage: OwnedView | undefined;
  #current: Lease | undefined;
  #disposed = false;

  /** Allocates nothing yet. The options `allocator` and `stream` apply only while the storage is on `device`. */
  constructor(device: Device, options?: AllocateOptions) {
    this.#home = this.#context = contextOf(device, "device");
    this.#options = { ...knownOptions(options, ALLOCATE_OPTIONS, "ResizableBuffer", this.#home) };
    checkAllocateOptions(this.#home, this.#options);
  }

  /** How many bytes are allocated now. */
  get capacity(): number {
    return this.#storage === undefined || this.#storage.allocation.disposed ? 0 : this.#storage.byteLength;
  }

  /**
   * A view of exactly `byteLength`, ending the earlier one. It reallocates only to grow or to change device, and with
   * `exact` also to shrink.
   */
  resize(byteLength: number, options?: { device?: Device; exact?: boolean }): DeviceBuffer {
    if (this.#disposed) throw new HalyardError("DISPOSED", "the resizable buffer was disposed");
    const length = checkSize(byteLength, "byteLength");
    const { device, exact } = knownOptions(options, ["device", "exact"], "resize()", this.#context);
    const context = device === undefined ? this.#context : contextOf(device, "device");
    context.checkOpen();
    const fits = checkFlag(exact, "exact") ? length === this.capacity : length <= this.capacity;
    let storage = this.#storage;
    if (storage === undefined || storage.allocation.disposed || !fits || context !== this.#context) {
      const chosen =
        context === this.#home ? this.#options : { ...this.#options, allocator: undefined, stream: undefined };
      storage = reallocate(storage, context, length, () => allocateOwned(context, length, chosen, this.resize));
      this.#storage = storage;
      this.#context = context;
    }
    this.#current?.end("ended with a later resize");
    this.#current = new Lease(storage.lease, "fresh");
    return DeviceBuffer.of(subView(storage, 0, length, this.#current));
  }

  /** Frees the storage; the next `resize` allocates again. */
  release(): void {
    this.#storage?.lease.end("ended when its storage was released");
    this.#storage = undefined;
  }

  /** Frees the storage for good, and ends its view. */
  dispose(): void {
    this.#disposed = true;
    this.release();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}
