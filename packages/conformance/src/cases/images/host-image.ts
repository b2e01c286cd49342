import { type Device, type DeviceImage, dtypeInfo, type ImageFormat, type ImageRegion } from "@halyard/core";
import { PIXEL_LAYOUTS } from "@halyard/core/plugin";
import { equal } from "../../harness/assert.ts";
import type { CaseContext } from "../../harness/context.ts";

export const FORMATS = Object.keys(PIXEL_LAYOUTS) as ImageFormat[];

/** Rows of bytes on the host: the expected contents of an image, or of a pitched buffer. */
export class Rows {
  readonly bytes: Uint8Array;
  readonly rowPitch: number;
  readonly #pixelBytes: number;

  constructor(bytes: Uint8Array, rowPitch: number, format: ImageFormat) {
    this.bytes = bytes;
    this.rowPitch = rowPitch;
    this.#pixelBytes = PIXEL_LAYOUTS[format].bytes;
  }

  /** A view of each row of the region. */
  of({ x, y, width, height }: ImageRegion): Uint8Array[] {
    return Array.from({ length: height }, (_, row) => {
      const start = (y + row) * this.rowPitch + x * this.#pixelBytes;
      return this.bytes.subarray(start, start + width * this.#pixelBytes);
    });
  }

  set(region: ImageRegion, rows: readonly Uint8Array[]): void {
    for (const [index, row] of this.of(region).entries()) row.set(rows[index] as Uint8Array);
  }
}

/**
 * Changes any bytes into pixels that a copy must keep. A GPU may copy a texture by way of floats, which can change a
 * NaN or an infinity, flush a subnormal or drop the sign of a zero, so every float becomes a normal number.
 */
export function makeNormal(format: ImageFormat, pixels: Uint8Array): Uint8Array {
  const { dtype } = PIXEL_LAYOUTS[format];
  if (dtype === "uint8") return pixels;
  const { bytes } = dtypeInfo(dtype);
  // A float's last byte holds its sign, then the top of its exponent. With the exponent's first two bits unlike, it is
  // neither all zeros nor all ones.
  for (let last = bytes - 1; last < pixels.length; last += bytes) {
    const byte = pixels[last] as number;
    pixels[last] = (byte & ~0x20) | (byte & 0x40 ? 0 : 0x20);
  }
  return pixels;
}

/** An image of random pixels, and what it should hold. */
export interface TestImage {
  readonly image: DeviceImage;
  readonly rows: Rows;
  readonly whole: ImageRegion;
  expectMatch(what?: string): Promise<void>;
}

export function randomImage(
  t: CaseContext,
  format: ImageFormat,
  [width, height]: readonly [number, number],
  device: Device = t.device,
): TestImage {
  const image = t.own(device.createImage({ width, height, format }));
  const rowPitch = width * PIXEL_LAYOUTS[format].bytes;
  const rows = new Rows(makeNormal(format, t.random.bytes(rowPitch * height)), rowPitch, format);
  image.write(rows.bytes);
  return {
    image,
    rows,
    whole: { x: 0, y: 0, width, height },
    async expectMatch(what = "image") {
      equal(await image.read(), rows.bytes, `the ${width}×${height} ${format} ${what}: byte`);
    },
  };
}
