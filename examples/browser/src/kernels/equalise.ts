import {
  input,
  inputImage,
  kernel,
  output,
  outputImage,
  scan,
} from "@halyard/core/kernel";
import { brightness, type Int, levelsAt, opaque } from "./levels.ts";

// 1. Count the pixels of each brightness.
export const count = kernel(
  { photo: inputImage("rgba8unorm"), counts: output("int32", [256]) },
  ({ photo, counts }, [y, x]) => {
    counts.atomicAdd(brightness(levelsAt(photo, y, x)), 1);
  },
  { name: "count" },
);

// 2. A level moves to the middle of its share of the pixels.
export const spread = kernel(
  {
    area: "int32",
    counts: input("int32", [256]),
    shifts: output("int32", [256]),
  },
  ({ area, counts, shifts }) => {
    const place = (level: Int, soFar: Int) => {
      const middle = soFar.sub(counts.at(level).div(2));
      shifts.set(level, middle.mul(255).div(area).sub(level));
    };
    scan(0, 256, (level) => counts.at(level), place);
  },
  { name: "spread" },
);

// 3. Move a pixel's channels together, which keeps its colour.
export const shift = kernel(
  {
    shifts: input("int32", [256]),
    photo: inputImage("rgba8unorm"),
    result: outputImage("rgba8unorm"),
  },
  ({ shifts, photo, result }, [y, x]) => {
    const levels = levelsAt(photo, y, x);
    const by = shifts.at(brightness(levels));
    result.set([y, x], opaque(levels.map((c) => c.add(by))));
  },
  { name: "shift" },
);
