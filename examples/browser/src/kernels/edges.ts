import { inputImage, kernel, outputImage } from "@halyard/core/kernel";
import { brightness, type Int, levelsAt, opaque } from "./levels.ts";

// Sobel's operator: how steeply the brightness changes.
export const edges = kernel(
  { photo: inputImage("rgba8unorm"), result: outputImage("rgba8unorm") },
  ({ photo, result }, [y, x]) => {
    const at = (dy: number, dx: number) =>
      brightness(levelsAt(photo, y.add(dy), x.add(dx)));
    const weigh = (a: Int, b: Int, c: Int) => a.add(b.mul(2)).add(c);
    const row = (dy: number) => weigh(at(dy, -1), at(dy, 0), at(dy, 1));
    const column = (dx: number) => weigh(at(-1, dx), at(0, dx), at(1, dx));

    const down = row(1).sub(row(-1)).cast("float32");
    const across = column(1).sub(column(-1)).cast("float32");
    const slope = down.mul(down).add(across.mul(across)).sqrt();
    result.set([y, x], opaque([slope, slope, slope]));
  },
  { name: "edges" },
);
