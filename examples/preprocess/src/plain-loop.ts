import { DEVIATION, type Frame, MEAN } from "./frame.ts";

/** The kernel's work in plain JavaScript, written for speed: tables for both axes, and the channels unrolled. */
export function plainLoop(frame: Frame, size: number, planes: Float32Array = new Float32Array(3 * size * size)) {
  const { pixels, width, height } = frame;
  const rows = neighbours(height, size, 3 * width);
  const { first: lefts, second: rights, weights } = neighbours(width, size, 3);
  const [redMean, greenMean, blueMean] = MEAN;
  const [redGain, greenGain, blueGain] = [1 / DEVIATION[0], 1 / DEVIATION[1], 1 / DEVIATION[2]];
  const area = size * size;

  for (let y = 0, at = 0; y < size; y++) {
    const top = rows.first[y] as number;
    const bottom = rows.second[y] as number;
    const down = rows.weights[y] as number;
    for (let x = 0; x < size; x++, at++) {
      const left = lefts[x] as number;
      const right = rights[x] as number;
      const across = weights[x] as number;
      const red = sample(pixels, top, bottom, left, right, across, down);
      const green = sample(pixels, top + 1, bottom + 1, left, right, across, down);
      const blue = sample(pixels, top + 2, bottom + 2, left, right, across, down);
      planes[at] = (red - redMean) * redGain;
      planes[at + area] = (green - greenMean) * greenGain;
      planes[at + 2 * area] = (blue - blueMean) * blueGain;
    }
  }
  return planes;
}

function sample(
  pixels: Uint8Array,
  top: number,
  bottom: number,
  left: number,
  right: number,
  across: number,
  down: number,
) {
  const upper = mix(pixels[top + left] as number, pixels[top + right] as number, across);
  const lower = mix(pixels[bottom + left] as number, pixels[bottom + right] as number, across);
  return mix(upper, lower, down);
}

const mix = (from: number, to: number, weight: number): number => from + (to - from) * weight;

function neighbours(inputSize: number, outputSize: number, strideBytes: number) {
  const first = new Int32Array(outputSize);
  const second = new Int32Array(outputSize);
  const weights = new Float64Array(outputSize);
  for (let i = 0; i < outputSize; i++) {
    const centre = Math.max(((i + 0.5) * inputSize) / outputSize - 0.5, 0);
    first[i] = Math.floor(centre) * strideBytes;
    second[i] = Math.min(Math.floor(centre) + 1, inputSize - 1) * strideBytes;
    weights[i] = centre - Math.floor(centre);
  }
  return { first, second, weights };
}

/** How far a right result may be from the plain loop's. The kernel's float32 coordinates coarsen as a frame grows. */
export const toleranceFor = ({ width, height }: Frame): number => 1e-5 + 1e-6 * (width + height);

/** The largest difference between `planes` and the plain loop's result. Throws if it is more than rounding. */
export function checkResult(frame: Frame, size: number, planes: Float32Array): number {
  const differences = plainLoop(frame, size).map((value, at) => Math.abs(value - (planes[at] as number)));
  const largest = differences.reduce((a, b) => Math.max(a, b));
  if (largest <= toleranceFor(frame)) return largest;
  throw new Error(`the result differs from the plain loop's by ${largest}`);
}
