import { inputImage, kernel, outputImage, sum } from "@halyard/core/kernel";
import { type Int, levelsAt, opaque } from "./levels.ts";

// Each pixel is the mean of a block of factor × factor.
// Whole numbers give the same bits on every device.
export const resize = kernel(
  {
    factor: "int32",
    photo: inputImage("rgba8unorm"),
    result: outputImage("rgba8unorm"),
  },
  ({ factor, photo, result }, [y, x]) => {
    const [top, left] = [y.mul(factor), x.mul(factor)];
    const area = factor.mul(factor);

    const mean = (channel: 0 | 1 | 2) => {
      const at = (v: Int, u: Int) => levelsAt(photo, top.add(v), left.add(u));
      const row = (v: Int) => sum(0, factor, (u) => at(v, u)[channel]);
      return sum(0, factor, row).add(area.div(2)).div(area);
    };
    result.set([y, x], opaque([mean(0), mean(1), mean(2)]));
  },
  { name: "resize" },
);
