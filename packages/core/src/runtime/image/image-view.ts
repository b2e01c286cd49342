import { checkSize } from "../../base/checks.ts";
import { HalyardError } from "../../base/error.ts";
import { type ImageFormat, type ImageRegion, PIXEL_LAYOUTS } from "../../base/image-format.ts";
import type { ImageLayout } from "../../compiler/launchable.ts";
import { nativeImageOf, subView, type View } from "../memory/view.ts";

/**
 * What a DeviceImage stands for: a native image, or rows in a buffer. The bytes of a native image's `view` exist only
 * for bookkeeping, as if its rows were packed.
 */
export interface ImageView extends ImageLayout {
  readonly view: View;
  readonly format: ImageFormat;
}

export function isNative({ rowPitch }: ImageView): boolean {
  return rowPitch === 0;
}

/** A rectangle of pixels, in an image or in a buffer: one side of a copy. */
export interface Surface {
  /** From its first byte to its last. */
  readonly view: View;
  readonly rowBytes: number;
  readonly rows: number;
  readonly rowPitch: number;
  /** Whether nothing of value lies between its rows. */
  readonly gapless: boolean;
  /** Where it starts in a native image; none in a buffer. */
  readonly corner: { readonly x: number; readonly y: number } | undefined;
}

export function spanOfRows(rowBytes: number, rows: number, rowPitch: number): number {
  return rowBytes === 0 || rows === 0 ? 0 : (rows - 1) * rowPitch + rowBytes;
}

export function checkRowPitch(rowPitch: number | undefined, rowBytes: number): number {
  if (rowPitch === undefined) return rowBytes;
  if (checkSize(rowPitch, "rowPitch") >= rowBytes) return rowPitch;
  throw new HalyardError("INVALID_ARGUMENT", `rowPitch is ${rowPitch}, but a row has ${rowBytes} bytes`);
}

export function bufferSurface(view: View, rowBytes: number, rows: number, rowPitch = rowBytes): Surface {
  const gapless = rowPitch === rowBytes || rows === 1;
  return {
    view: subView(view, 0, spanOfRows(rowBytes, rows, rowPitch)),
    rowBytes,
    rows,
    rowPitch,
    gapless,
    corner: undefined,
  };
}

export function imageSurface(image: ImageView, region?: ImageRegion): Surface {
  const { x, y, width, height } = region ?? { x: 0, y: 0, width: image.width, height: image.height };
  const pixelBytes = PIXEL_LAYOUTS[image.format].bytes;
  const rowPitch = isNative(image) ? nativeImageOf(image.view).description.width * pixelBytes : image.rowPitch;
  const rowBytes = width * pixelBytes;
  return {
    view: subView(image.view, y * rowPitch + x * pixelBytes, spanOfRows(rowBytes, height, rowPitch)),
    rowBytes,
    rows: height,
    rowPitch,
    gapless: width === image.width || height === 1,
    corner: isNative(image) ? { x, y } : undefined,
  };
}

/** `rows` of a surface's rows, from `first` on. */
export function bandOf(surface: Surface, first: number, rows: number): Surface {
  const { view, rowBytes, rowPitch, corner } = surface;
  return {
    ...surface,
    view: subView(view, first * rowPitch, spanOfRows(rowBytes, rows, rowPitch)),
    rows,
    corner: corner && { ...corner, y: corner.y + first },
  };
}
