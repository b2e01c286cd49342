// The arguments of `stream.copyImage`.

import { checkOptions, checkSize } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import type { ImageRegion } from "../base/image-format.ts";
import type { DeviceQueue } from "../runtime/device/context.ts";
import {
  bufferSurface,
  checkRowPitch,
  type ImageView,
  imageSurface,
  type Surface,
} from "../runtime/image/image-view.ts";
import { copySurface } from "../runtime/image/transfers.ts";
import { viewsOverlap } from "../runtime/memory/view.ts";
import { BUFFER, imageOf, TENSOR, viewOf, type Wrapper } from "./unwrap.ts";

interface Options {
  region?: ImageRegion;
  rowPitch?: number;
}

export function copyImage(queue: DeviceQueue, source: unknown, destination: unknown, options: Options): void {
  let from: Surface;
  let to: Surface;
  if (isLinear(source)) {
    to = regionOf(imageOf(destination, "destination"), options.region);
    from = rowsIn(source, "source", to, options.rowPitch);
  } else if (isLinear(destination)) {
    from = regionOf(imageOf(source, "source"), options.region);
    to = rowsIn(destination, "destination", from, options.rowPitch);
  } else {
    const images = [imageOf(source, "source"), imageOf(destination, "destination")] as const;
    checkAlike(...images, options);
    from = regionOf(images[0], options.region);
    to = regionOf(images[1], options.region);
  }
  // Only an image overlaps an image, and there the region has the same place in both.
  if (viewsOverlap(from.view, to.view)) from.view.allocation.admit(from.view);
  else if (from.view.byteLength > 0) copySurface(queue, from, to);
}

/** A tensor counts, so that it is refused with the advice to pass its buffer. */
function isLinear(side: unknown): boolean {
  return ((side as Wrapper)?.[BUFFER] ?? (side as Wrapper)?.[TENSOR]) !== undefined;
}

function checkAlike(source: ImageView, destination: ImageView, { region, rowPitch }: Options): void {
  if (rowPitch !== undefined) {
    throw new HalyardError("INVALID_ARGUMENT", "rowPitch is for a buffer, but both sides of the copy are images");
  }
  const sameSize = source.width === destination.width && source.height === destination.height;
  if (source.format === destination.format && (sameSize || region !== undefined)) return;
  const [from, to] = [source, destination].map(({ width, height, format }) => `${width}×${height} ${format}`);
  throw new HalyardError(
    "INVALID_ARGUMENT",
    `cannot copy a ${from} image to a ${to} one: the formats must be equal, and so must the sizes without a region`,
  );
}

function regionOf(image: ImageView, region: ImageRegion | undefined): Surface {
  if (region === undefined) return imageSurface(image);
  const given = checkOptions(region, "region");
  const [x, y, width, height] = (["x", "y", "width", "height"] as const).map((key) =>
    checkSize(given[key], `region.${key}`),
  ) as [number, number, number, number];
  if (x + width <= image.width && y + height <= image.height) return imageSurface(image, { x, y, width, height });
  throw new HalyardError(
    "OUT_OF_RANGE",
    `the region of ${width}×${height} at (${x}, ${y}) leaves the image, which is ${image.width}×${image.height}`,
  );
}

function rowsIn(buffer: unknown, name: string, { rowBytes, rows }: Surface, rowPitch: number | undefined): Surface {
  const view = viewOf(buffer, name);
  const surface = bufferSurface(view, rowBytes, rows, checkRowPitch(rowPitch, rowBytes));
  if (surface.view.byteLength <= view.byteLength) return surface;
  throw new HalyardError(
    "OUT_OF_RANGE",
    `${rows} rows of ${rowBytes} bytes, ${surface.rowPitch} apart, end at byte ${surface.view.byteLength}, ` +
      `but the ${name} has ${view.byteLength} bytes`,
  );
}
