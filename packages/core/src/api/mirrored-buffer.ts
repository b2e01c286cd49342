import { checkSize } from "../base/checks.ts";
import { hostBytes } from "../runtime/memory/host.ts";
import { Lease } from "../runtime/memory/lease.ts";
import { checkMapMode, type MapMode } from "../runtime/memory/mapping.ts";
import { checkBufferLimit, type OwnedView } from "../runtime/memory/owners.ts";
import { fillBytes, readBytes, writeBytes } from "../runtime/memory/transfers.ts";
import { checkLive, subView } from "../runtime/memory/view.ts";
import { allocateOwned } from "./allocate.ts";
import { DeviceBuffer } from "./buffer.ts";
import type { Device } from "./device.ts";
import { promised } from "./promised.ts";
import { contextOf } from "./unwrap.ts";

/**
 * One value, at first all zeros, with a host side and a device side. It copies, on the device's own stream, only when
 * the side asked for is stale.
 */
export class MirroredBuffer implements Disposable {
  readonly #host: Uint8Array;
  readonly #view: OwnedView;
  #stale: "host" | "device" | undefined;
  /** The latest copy to the host, until it is over or the device side is written again. */
  #download: Promise<void> | undefined;
  /** Settles when no copy is writing the host side any more. */
  #hostIsFree: Promise<unknown> | undefined;
  /** The lease of the buffers that `onDevice` has given since the last `onHost`. */
  #deviceTurn: Lease | undefined;

  /** Makes a value of `byteLength` zero bytes. */
  constructor(device: Device, byteLength: number) {
    const context = contextOf(device, "device");
    checkBufferLimit(context, checkSize(byteLength, "byteLength"));
    this.#host = hostBytes(byteLength);
    this.#view = allocateOwned(context, byteLength, { label: "MirroredBuffer" }, MirroredBuffer);
    fillBytes(context.queue, this.#view, new Uint8Array(1));
  }

  /**
   * Resolves with the host side. The array is valid until the next `onDevice`. A mode that writes makes the device side
   * stale.
   */
  onHost(mode: MapMode): Promise<Uint8Array> {
    return promised(() => {
      const { allocation } = checkLive(this.#view, "the mirrored buffer");
      if (checkMapMode(mode) !== "write" && this.#stale === "host" && this.#download === undefined) {
        this.#download = readBytes(allocation.context.queue, this.#view, this.#host);
        this.#hostIsFree = Promise.allSettled([this.#download]);
      }
      if (mode === "write") {
        this.#stale = "device";
        this.#download = undefined;
      }
      this.#deviceTurn?.end("ended with a later onHost");
      this.#deviceTurn = undefined;
      return this.#takeHostTurn(mode);
    });
  }

  async #takeHostTurn(mode: MapMode): Promise<Uint8Array> {
    const download = this.#download;
    try {
      await (download ?? this.#hostIsFree);
    } finally {
      if (this.#download === download) this.#download = undefined;
    }
    // Where `onDevice` came meanwhile, this turn is already over.
    if (this.#deviceTurn === undefined) {
      if (mode !== "read") this.#stale = "device";
      else if (this.#stale === "host" && download !== undefined) this.#stale = undefined;
    }
    return this.#host;
  }

  /**
   * Gives the device side, as a view that is valid until the next `onHost`. A mode that writes makes the host side
   * stale.
   */
  onDevice(mode: MapMode): DeviceBuffer {
    const view = checkLive(this.#view, "the mirrored buffer");
    if (checkMapMode(mode) !== "write" && this.#stale === "device") {
      writeBytes(view.allocation.context.queue, view, this.#host);
      this.#stale = undefined;
    }
    if (mode !== "read") {
      this.#stale = "host";
      this.#download = undefined;
    }
    this.#deviceTurn ??= new Lease(view.lease);
    return DeviceBuffer.of(subView(view, 0, view.byteLength, this.#deviceTurn));
  }

  /** Frees the device side, and ends its views. */
  dispose(): void {
    this.#view.lease.end();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}
