import { checkChoice } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import { IMAGE_FORMATS, type ImageFormat } from "../base/image-format.ts";
import { knownOptions } from "../base/slips.ts";
import type { DeviceContext } from "../runtime/device/context.ts";
import { allocateImage, checkDescription, type OwnedImage, packedBytes } from "../runtime/image/create.ts";
import { imageSurface } from "../runtime/image/image-view.ts";
import { Lease } from "../runtime/memory/lease.ts";
import { reallocate } from "../runtime/memory/owners.ts";
import type { Device } from "./device.ts";
import { DeviceImage } from "./image.ts";
import { contextOf } from "./unwrap.ts";

/** As `ResizableBuffer`, for images: it grows to the largest width and height asked for. */
export class ResizableImage implements Disposable {
  readonly #format: ImageFormat;
  #context: DeviceContext;
  #storage: OwnedImage | undefined;
  #current: Lease | undefined;
  #disposed = false;

  /** Allocates nothing until the first `resize`. */
  constructor(device: Device, format: ImageFormat) {
    this.#context = contextOf(device, "device");
    this.#format = checkChoice(format, IMAGE_FORMATS, "format");
  }

  /** A view of exactly that size, ending the earlier one. Its `native` may be larger, and holds it at the top left. */
  resize(width: number, height: number, options?: { device?: Device }): DeviceImage {
    if (this.#disposed) throw new HalyardError("DISPOSED", "the resizable image was disposed");
    const { device } = knownOptions(options, ["device"], "resize()", this.#context);
    const context = device === undefined ? this.#context : contextOf(device, "device");
    context.checkOpen();
    const format = this.#format;
    checkDescription(context, { width, height, format });
    const old = this.#storage;
    let storage = context === this.#context && !old?.view.allocation.disposed ? old : undefined;
    if (storage === undefined || width > storage.width || height > storage.height) {
      const grown = {
        width: Math.max(width, storage?.width ?? 0),
        height: Math.max(height, storage?.height ?? 0),
        format,
      };
      storage = reallocate(old?.view, context, packedBytes(grown), () => allocateImage(context, grown, this.resize));
      this.#storage = storage;
      this.#context = context;
    }
    this.#current?.end("ended with a later resize");
    this.#current = new Lease(storage.view.lease, "fresh");
    const { view } = imageSurface(storage, { x: 0, y: 0, width, height });
    return DeviceImage.of({ ...storage, width, height, view: { ...view, lease: this.#current } });
  }

  /** Frees the storage for good, and ends its view. */
  dispose(): void {
    this.#disposed = true;
    this.#storage?.view.lease.end();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}
