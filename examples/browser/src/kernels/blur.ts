import { inputImage, kernel, outputImage } from "@halyard/core/kernel";

// Plain JavaScript runs once, so the weights become constants.
const RADIUS = 8;
const steps = Array.from({ length: 2 * RADIUS + 1 }, (_, i) => i - RADIUS);
const bell = (step: number) => Math.exp(-2 * (step / RADIUS) ** 2);
const total = steps.map(bell).reduce((a, b) => a + b);

// A Gaussian blur along (dy, dx). It runs across, then down.
export const blur = kernel(
  {
    dy: "int32",
    dx: "int32",
    photo: inputImage("rgba8unorm"),
    result: outputImage("rgba8unorm"),
  },
  ({ dy, dx, photo, result }, [y, x]) => {
    const taps = steps.map((step) => {
      const tap = photo.atClamped(y.add(dy.mul(step)), x.add(dx.mul(step)));
      return tap.map((c) => c.mul(bell(step) / total));
    });
    const pixel = taps.reduce((a, b) => a.map((c, i) => c.add(b[i] ?? 0)));
    result.set([y, x], pixel);
  },
  { name: "blur" },
);
