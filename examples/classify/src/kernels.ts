// The layers of a ResNet. Images are [height, width, channels], and filters [height, width, channels, outputs].

import { input, kernel, maximum, output, sum, type Value } from "@halyard/core/kernel";

type Int = Value<"int32">;

const image = input("float32", ["h", "w", "c"]);
const perOutput = input("float32", ["o"]);

/** Turns a batch norm into a scale and a shift. */
export const foldNorm = kernel(
  { weight: perOutput, bias: perOutput, mean: perOutput, variance: perOutput, norm: output("float32", [2, "o"]) },
  ({ weight, bias, mean, variance, norm }, [o]) => {
    const scale = weight.at(o).div(variance.at(o).add(1e-5).sqrt());
    norm.set([0, o], scale);
    norm.set([1, o], bias.at(o).sub(mean.at(o).mul(scale)));
  },
  { name: "foldNorm" },
);

/** A convolution, its batch norm, a skip connection and a ReLU. For no ReLU, `floor` is -Infinity. */
export const convolve = kernel(
  {
    stride: "int32",
    floor: "float32",
    x: image,
    filters: input("float32", ["k", "k", "c", "o"]),
    norm: input("float32", [2, "o"]),
    skip: input("float32", ["rows", "columns", "o"]),
    y: output("float32", ["rows", "columns", "o"]),
  },
  ({ stride, floor, x, filters, norm, skip, y }, [i, j, o]) => {
    const [side, , channels] = filters.shape;
    // A load outside the image gives 0, which is the padding.
    const [top, left] = [i.mul(stride).sub(side.shr(1)), j.mul(stride).sub(side.shr(1))];
    const tap = (u: Int, v: Int, c: Int) => x.at(top.add(u), left.add(v), c).mul(filters.at(u, v, c, o));
    const total = sum(0, side, (u) => sum(0, side, (v) => sum(0, channels, (c) => tap(u, v, c))));
    y.set(
      [i, j, o],
      total
        .mul(norm.at(0, o))
        .add(norm.at(1, o))
        .add(skip.at(i, j, o))
        .max(floor),
    );
  },
  { name: "convolve" },
);

/** The largest of 3×3, at a stride of 2. It follows a ReLU, so the padding of 0 changes nothing. */
export const maxPool = kernel(
  { x: image, y: output("float32", ["rows", "columns", "c"]) },
  ({ x, y }, [i, j, c]) => {
    const at = (u: Int, v: Int) => x.at(i.mul(2).add(u), j.mul(2).add(v), c);
    y.set(
      [i, j, c],
      maximum(-1, 2, (u) => maximum(-1, 2, (v) => at(u, v))),
    );
  },
  { name: "maxPool" },
);

/** The mean of each channel. */
export const averagePool = kernel(
  { x: input("float32", ["pixels", "c"]), y: output("float32", ["c"]) },
  ({ x, y }, [c]) => y.set(c, sum(0, x.shape[0], (p) => x.at(p, c)).div(x.shape[0].cast("float32"))),
  { name: "averagePool" },
);

/** The last layer, which gives the logits. */
export const linear = kernel(
  { x: input("float32", ["c"]), weight: input("float32", ["o", "c"]), bias: perOutput, y: output("float32", ["o"]) },
  ({ x, weight, bias, y }, [o]) => y.set(o, sum(0, x.shape[0], (c) => weight.at(o, c).mul(x.at(c))).add(bias.at(o))),
  { name: "linear" },
);
