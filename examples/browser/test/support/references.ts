// What each effect should give, in plain JavaScript.

export interface Image {
  width: number;
  height: number;
  pixels: ArrayLike<number>;
}

const clamp = (value: number, last: number) => Math.min(Math.max(value, 0), last);

function paint(width: number, height: number, colourAt: (y: number, x: number) => number[]): Image {
  const pixels = new Uint8ClampedArray(width * height * 4);
  for (let at = 0; at < width * height; at++)
    pixels.set([...colourAt(Math.floor(at / width), at % width), 255], 4 * at);
  return { width, height, pixels };
}

function rgbAt({ width, height, pixels }: Image, y: number, x: number): number[] {
  const at = 4 * (clamp(y, height - 1) * width + clamp(x, width - 1));
  return [pixels[at], pixels[at + 1], pixels[at + 2]];
}

function brightnessAt(image: Image, y: number, x: number): number {
  const [red, green, blue] = rgbAt(image, y, x);
  return Math.floor((77 * red + 150 * green + 29 * blue) / 256);
}

/** Slopes with noise on them, so that no effect's result is flat or saturated. */
export function speckle(width: number, height: number): Image {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state % 48;
  };
  return paint(width, height, (y, x) => [((3 * x) % 200) + random(), ((5 * y) % 200) + random(), 90 + random()]);
}

export function shrink(image: Image, factor: number): Image {
  return paint(Math.ceil(image.width / factor), Math.ceil(image.height / factor), (y, x) => {
    const totals = [0, 0, 0];
    for (let v = 0; v < factor; v++) {
      for (let u = 0; u < factor; u++) {
        for (const [c, level] of rgbAt(image, y * factor + v, x * factor + u).entries()) totals[c] += level;
      }
    }
    return totals.map((total) => Math.round(total / factor ** 2));
  });
}

/** In one pass over a square, where the kernel takes two and rounds between them. */
function blur(image: Image): Image {
  const [radius, deviation] = [8, 4];
  return paint(image.width, image.height, (y, x) => {
    const totals = [0, 0, 0];
    let weights = 0;
    for (let v = -radius; v <= radius; v++) {
      for (let u = -radius; u <= radius; u++) {
        const weight = Math.exp(-(v * v + u * u) / (2 * deviation ** 2));
        for (const [c, level] of rgbAt(image, y + v, x + u).entries()) totals[c] += weight * level;
        weights += weight;
      }
    }
    return totals.map((total) => total / weights);
  });
}

function edges(image: Image): Image {
  return paint(image.width, image.height, (y, x) => {
    let [down, across] = [0, 0];
    for (const v of [-1, 0, 1]) {
      for (const u of [-1, 0, 1]) {
        down += v * (2 - Math.abs(u)) * brightnessAt(image, y + v, x + u);
        across += u * (2 - Math.abs(v)) * brightnessAt(image, y + v, x + u);
      }
    }
    return Array(3).fill(Math.hypot(down, across));
  });
}

function equalise(image: Image): Image {
  const { width, height } = image;
  const levels = Array.from({ length: width * height }, (_, at) =>
    brightnessAt(image, Math.floor(at / width), at % width),
  );
  levels.sort((a, b) => a - b);
  return paint(width, height, (y, x) => {
    const level = brightnessAt(image, y, x);
    const rank = Math.ceil((levels.indexOf(level) + levels.lastIndexOf(level) + 1) / 2);
    return rgbAt(image, y, x).map((channel) => channel + Math.floor((255 * rank) / levels.length) - level);
  });
}

/** Each effect's reference, and by how many levels a result may differ: none where the kernel uses whole numbers. */
export const REFERENCES = [
  { effect: "resize", reference: (image: Image) => shrink(image, 8), tolerance: 0 },
  { effect: "blur", reference: blur, tolerance: 1 },
  { effect: "edges", reference: edges, tolerance: 1 },
  { effect: "equalise", reference: equalise, tolerance: 0 },
] as const;

/** The largest difference of a channel, which is infinite between images of different sizes. */
export function distance(a: Image, b: Image): number {
  if (a.width !== b.width || a.height !== b.height) return Infinity;
  return Array.from(a.pixels).reduce((most, level, at) => Math.max(most, Math.abs(level - b.pixels[at])), 0);
}
