/** One opaque picture, in the forms that the devices take. */
export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly bitmap: ImageBitmap;
  /** Packed rows of red, green, blue and alpha. */
  readonly pixels: Uint8ClampedArray<ArrayBuffer>;
  /** The size before it was shrunk. */
  readonly original: { readonly width: number; readonly height: number };
}

/** Why there is no picture, in words for a visitor. */
export class InputError extends Error {}

/**
 * A larger picture is shrunk to this, which is within every device's limits. A software adapter also draws the page,
 * and would hold it up for seconds over a whole photo.
 */
const MAX_SIDE = 1280;

/** Takes what `source` shows now, with white behind what is transparent. */
export function toPicture(source: CanvasImageSource, original: Picture["original"]): Picture {
  const scale = Math.min(1, MAX_SIDE / Math.max(original.width, original.height));
  const fit = (side: number): number => Math.max(1, Math.round(side * scale));
  const [width, height] = [fit(original.width), fit(original.height)];
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "medium";
  context.drawImage(source, 0, 0, width, height);
  const pixels = context.getImageData(0, 0, width, height).data;
  return { width, height, bitmap: canvas.transferToImageBitmap(), pixels, original };
}
