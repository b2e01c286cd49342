import { checkBytes } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import type { ImageFormat } from "../base/image-format.ts";
import type { DeviceQueue } from "../runtime/device/context.ts";
import { type PitchedImage, packedBytes } from "../runtime/image/create.ts";
import { checkRowPitch, type ImageView, imageSurface, isNative, spanOfRows } from "../runtime/image/image-view.ts";
import { clearSurface, readSurface, writeSurface } from "../runtime/image/transfers.ts";
import { hostBytes } from "../runtime/memory/host.ts";
import type { Ownership } from "../runtime/memory/lease.ts";
import { type MapMode, type Mapping, mapView, type Staging } from "../runtime/memory/mapping.ts";
import { blockOf, checkLive, isHostVisible } from "../runtime/memory/view.ts";
import type { Device } from "./device.ts";
import { promised } from "./promised.ts";
import type { OnStream } from "./stream.ts";
import { chosenQueue, deviceOf, IMAGE, INSPECT, notConstructible, publicClass } from "./unwrap.ts";

/** A 2-D image on a device: a texture where the platform has them, and else rows in a buffer. */
export class DeviceImage implements Disposable {
  readonly #image: ImageView;
  readonly #ownership: Ownership | undefined;

  private constructor(image: ImageView, ownership?: Ownership) {
    if (image?.view === undefined) throw notConstructible("DeviceImage", "device.createImage");
    this.#image = image;
    this.#ownership = ownership;
  }

  /** @internal */
  static of(image: ImageView, ownership?: Ownership): DeviceImage {
    return new DeviceImage(image, ownership);
  }

  /** The device that holds its memory. */
  get device(): Device {
    return deviceOf(this.#image.view.allocation.context);
  }

  /** Its width in pixels. */
  get width(): number {
    return this.#image.width;
  }

  /** Its height in pixels. */
  get height(): number {
    return this.#image.height;
  }

  /** How it stores a pixel. */
  get format(): ImageFormat {
    return this.#image.format;
  }

  /** The platform's image object, such as a GPUTexture, or a `PitchedImage` where it has none. */
  get native(): unknown {
    const { view, width, height, format, rowPitch } = this.#image;
    checkLive(view, "the image").allocation.expose();
    const { handle, byteOffset } = blockOf(view);
    if (isNative(this.#image)) return handle.native;
    return { handle: handle.native, byteOffset, rowPitch, width, height, format } satisfies PitchedImage;
  }

  /** Sets every pixel. Rows are packed unless `rowPitch` says otherwise; the last needs no padding. */
  write(data: ArrayBufferView, options?: OnStream & { rowPitch?: number }): void {
    const queue = this.#queue(options, "image.write()", ["stream", "rowPitch"]);
    const surface = imageSurface(this.#image);
    const { rowBytes, rows } = surface;
    const bytes = checkBytes(data, "data");
    const rowPitch = checkRowPitch(options?.rowPitch, rowBytes);
    const needed = spanOfRows(rowBytes, rows, rowPitch);
    if (bytes.length < needed || bytes.length > rows * rowPitch) {
      throw new HalyardError(
        "INVALID_ARGUMENT",
        `${rows} rows of ${rowBytes} bytes, ${rowPitch} apart, take ${needed} bytes, but data has ${bytes.length}`,
      );
    }
    writeSurface(queue, surface, bytes, rowPitch);
  }

  /** Resolves with the bytes of every pixel, row after row with no padding. */
  read(options?: OnStream): Promise<Uint8Array<ArrayBuffer>> {
    return promised(() => {
      const queue = this.#queue(options, "image.read()");
      const bytes = hostBytes(packedBytes(this.#image));
      return readSurface(queue, imageSurface(this.#image), bytes).then(() => bytes);
    });
  }

  /** Sets every channel to zero. */
  clear(options?: OnStream): void {
    clearSurface(this.#queue(options, "image.clear()"), imageSurface(this.#image));
  }

  /** As `DeviceBuffer.map`. Row `y` starts at `y * rowPitch`, and the last has no padding. */
  map(mode: MapMode): Promise<Mapping & { readonly rowPitch: number }> {
    const { view } = this.#image;
    const surface = imageSurface(this.#image);
    const staging: Staging = {
      byteLength: packedBytes(this.#image),
      read: (queue, into) => readSurface(queue, surface, into),
      write: (queue, data) => writeSurface(queue, surface, data, surface.rowBytes),
    };
    const rowPitch = isHostVisible(view) ? surface.rowPitch : surface.rowBytes;
    return promised(() => mapView(view, "the image", mode, staging).then((mapping) => ({ ...mapping, rowPitch })));
  }

  /** As `DeviceBuffer.dispose`. */
  dispose(): void {
    this.#ownership?.end();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  get [IMAGE](): ImageView {
    return this.#image;
  }

  /** @internal */
  [INSPECT](): string {
    const state = this.#image.view.lease?.ending === undefined ? "" : ", disposed";
    return `DeviceImage(${this.width}×${this.height} ${this.format}, ${this.device.name}${state})`;
  }

  #queue(options: OnStream | undefined, method: string, known?: readonly string[]): DeviceQueue {
    return chosenQueue(checkLive(this.#image.view, "the image").allocation.context, options, method, known);
  }
}
publicClass(DeviceImage, "DeviceImage");
