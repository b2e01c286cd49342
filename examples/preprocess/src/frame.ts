/** An image as rows of red, green and blue bytes. */
export interface Frame {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8Array;
}

/** The mean of each channel over ImageNet, which most vision models expect to be subtracted. */
export const MEAN = [123.675, 116.28, 103.53] as const;
/** The standard deviation of each channel over ImageNet. */
export const DEVIATION = [58.395, 57.12, 57.375] as const;

/** Two gradients and a set of ever finer rings, which show a flipped axis, a swapped channel or a shifted sample. */
export function testCard(width = 1920, height = 1080): Frame {
  const pixels = new Uint8Array(width * height * 3);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      pixels[at++] = (256 * x) / width;
      pixels[at++] = (256 * y) / height;
      pixels[at++] = 128 + 127 * Math.cos(((x - width / 2) ** 2 + (y - height / 2) ** 2) / (4 * width));
    }
  }
  return { width, height, pixels };
}

/** Undoes the normalisation, to show what the model will see. */
export function toFrame(planes: Float32Array, size: number): Frame {
  const area = size * size;
  const pixels = new Uint8Array(3 * area);
  for (const channel of [0, 1, 2] as const) {
    planes.subarray(channel * area, (channel + 1) * area).forEach((value, at) => {
      pixels[3 * at + channel] = Math.round(value * DEVIATION[channel] + MEAN[channel]);
    });
  }
  return { width: size, height: size, pixels };
}
