import type { Frame } from "preprocess";

/** Decodes any image that the browser can, upright, with white behind what is transparent. */
export async function decode(file: File): Promise<Frame> {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  // A canvas past the browser's limits draws nothing, and says nothing.
  if (data[3] === 0) throw new Error(`${width} × ${height} pixels are too many for this browser's canvas`);
  const pixels = new Uint8Array(width * height * 3);
  for (let at = 0; at < pixels.length; at++) pixels[at] = data[at + Math.floor(at / 3)] as number;
  return { width, height, pixels };
}

/** Shows a frame, or with none clears the canvas. */
export function draw(canvas: HTMLCanvasElement, frame: Frame | undefined): void {
  canvas.width = frame?.width ?? 1;
  canvas.height = frame?.height ?? 1;
  if (frame === undefined) return;
  const { width, height, pixels } = frame;
  const data = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let at = 0; at < pixels.length; at++) data[at + Math.floor(at / 3)] = pixels[at] as number;
  canvas.getContext("2d")?.putImageData(new ImageData(data, width), 0, 0);
}

/** The largest difference between two results, and a map in which that is full brightness in its channel. */
export function compare(a: Float32Array, b: Float32Array, size: number): { largest: number; map: Frame } {
  const differences = a.map((value, at) => Math.abs(value - (b[at] as number)));
  const largest = differences.reduce((most, difference) => Math.max(most, difference));
  const area = size * size;
  const pixels = new Uint8Array(3 * area);
  differences.forEach((difference, at) => {
    pixels[3 * (at % area) + Math.floor(at / area)] = 255 * Math.sqrt(difference / largest);
  });
  return { largest, map: { width: size, height: size, pixels } };
}
