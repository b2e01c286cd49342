/** The red, green, blue and alpha bytes of what a canvas or a frame shows now. */
export function pixelsOf(source: CanvasImageSource, width: number, height: number): Uint8ClampedArray {
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.drawImage(source, 0, 0);
  return context.getImageData(0, 0, width, height).data;
}

/** The release check provides this. It gives a PNG file in base 64. */
declare function screenshotCanvas(): Promise<string>;

/** What the screen shows of the page's one canvas. A WebGPU canvas itself reads as blank once the page has yielded. */
export async function pixelsOnScreen(): Promise<Uint8ClampedArray> {
  const file = await fetch(`data:image/png;base64,${await screenshotCanvas()}`);
  const bitmap = await createImageBitmap(await file.blob());
  return pixelsOf(bitmap, bitmap.width, bitmap.height);
}
