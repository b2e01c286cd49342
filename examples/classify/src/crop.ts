import { type Device, Tensor } from "@halyard/core";
import { input, kernel, output, select, sum, type Value } from "@halyard/core/kernel";
import type { Frame } from "preprocess";

/** What a model expects of its input, as timm's `pretrained_cfg` has it. */
export interface Cropping {
  readonly input_size: readonly [channels: number, height: number, width: number];
  readonly crop_pct: number;
  readonly mean: readonly number[];
  readonly std: readonly number[];
}

type Int = Value<"int32">;
type Float = Value<"float32">;

/** The Catmull-Rom spline, which is Pillow's bicubic filter. */
function cubic(offset: Float): Float {
  const x = offset.abs().min(2);
  return select(x.lt(1), x.mul(1.5).sub(2.5).mul(x).mul(x).add(1), x.mul(-0.5).add(2.5).mul(x).sub(4).mul(x).add(2));
}

/** Element `index` of a line of `size`, resampled in steps of `step`. The filter widens with the step, to antialias. */
function resampled(index: Int, step: Float, size: Int, at: (index: Int) => Float): Float {
  const [centre, width] = [index.cast("float32").add(0.5).mul(step), step.max(1)];
  const edge = (side: number) => centre.add(width.mul(side)).add(0.5).cast("int32").clamp(0, size);
  const weight = (k: Int) => cubic(k.cast("float32").add(0.5).sub(centre).div(width));
  return sum(edge(-2), edge(2), (k) => at(k).mul(weight(k))).div(sum(edge(-2), edge(2), weight));
}

const window = { step: "float32", first: "int32" } as const;

const resampleDown = kernel(
  { ...window, x: input("uint8", ["height", "n"]), y: output("float32", ["size", "n"]) },
  ({ step, first, x, y }, [i, j]) => {
    const at = (k: Int) => x.at(k, j).cast("float32");
    y.set([i, j], resampled(i.add(first), step, x.shape[0], at));
  },
  { name: "resampleDown" },
);

const resampleAcross = kernel(
  { ...window, x: input("float32", ["size", "width", 3]), levels: input("float32", [2, 3]), y: output("float32", 3) },
  ({ step, first, x, levels, y }, [i, j, c]) => {
    const value = resampled(j.add(first), step, x.shape[1], (k) => x.at(i, k, c));
    y.set([i, j, c], value.div(255).clamp(0, 1).sub(levels.at(0, c)).div(levels.at(1, c)));
  },
  { name: "resampleAcross" },
);

/** Resizes a photo with its aspect kept, and gives its centre, normalised, as [size, size, 3]. */
export function crop({ width, height, pixels }: Frame, cropping: Cropping, device: Device): Tensor<"float32"> {
  const size = cropping.input_size[1];
  const shorter = Math.floor(size / cropping.crop_pct);
  const windowIn = (length: number) => {
    const resized = Math.floor((shorter * length) / Math.min(width, height));
    // torchvision rounds half of the margin to even.
    const margin = resized - size;
    return { step: length / resized, first: (margin >> 1) + (margin % 4 === 3 ? 1 : 0) };
  };
  using photo = Tensor.from(pixels, { device, dtype: "uint8", shape: [height, 3 * width] });
  using levels = Tensor.from([[...cropping.mean], [...cropping.std]], { device });
  using rows = Tensor.empty([size, 3 * width], { device });
  const y = Tensor.empty([size, size, 3], { device });
  device.stream.launch(resampleDown, rows.shape, { ...windowIn(height), x: photo, y: rows });
  device.stream.launch(resampleAcross, y.shape, { ...windowIn(width), x: rows.reshape([size, width, 3]), levels, y });
  return y;
}
