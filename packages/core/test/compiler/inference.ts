// Never run: the package's type check reads it.

import type { DeviceBuffer, DeviceImage, Stream, Tensor } from "../../src/index.ts";
import {
  type InputArray,
  input,
  inputImage,
  type Kernel,
  type KernelParameters,
  kernel,
  loop,
  output,
  select,
  sum,
  type Value,
  type ValueType,
  variable,
} from "../../src/kernel.ts";

declare const stream: Stream;
declare const floats: Tensor<"float32">;
declare const bytes: Tensor<"uint8">;
declare const buffer: DeviceBuffer;
declare const image: DeviceImage;
declare const rank: number;

const saxpy = kernel({ a: "float32", x: input("float32"), y: output("float32") }, ({ a, x, y }, [i]) => {
  y.set(i, a.mul(x.at(i)).add(y.at(i)));
  x.shape satisfies readonly [Value<"int32">];
  // @ts-expect-error an input has no set
  x.set(i, 0);
  // @ts-expect-error the types differ
  a.add(i);
  // @ts-expect-error an index is an int32
  x.at(a);
});
saxpy satisfies Kernel<KernelParameters>;

stream.launch(saxpy, [3], { a: 2, x: floats, y: buffer });
// @ts-expect-error the dtype differs
stream.launch(saxpy, [3], { a: 2, x: bytes, y: floats });
// @ts-expect-error an argument is missing
stream.launch(saxpy, [3], { x: floats, y: floats });

const square = <T extends ValueType>(value: Value<T>) => value.mul(value);
const firstOf = (array: InputArray<"uint8">) => array.at(...array.shape.map(() => 0));

const mixed = kernel(
  { rgb: input("uint8", 3), any: input("uint8", rank), mask: inputImage("r32float"), y: output("float16", 2) },
  ({ rgb, any, mask, y }, [row, column]) => {
    const [height, , channels] = rgb.shape;
    const sum = variable("int32", firstOf(rgb).add(firstOf(any)));
    loop(0, channels, (channel) => sum.set(sum.get().add(square(rgb.at(row.min(height), column, channel)))));
    y.set([row, column], select(row.lt(mask.height), sum.get().cast("float32"), 0));
    sum.set(select(row.eq(0), 1, 0));
    // @ts-expect-error rank 2 has no third size
    y.shape[2];
    // @ts-expect-error uint8 loads as int32, and float16 stores a float32
    y.set([row, column], rgb.at(0, 0, 0));
  },
);
declare const halves: Tensor<"float16">;
stream.launch(mixed, [2, 2], { rgb: bytes, any: bytes, mask: image, y: halves });

kernel(
  { a: input("float32", ["m", "k"]), y: output("float32", ["m"]) },
  ({ a, y }, index) => {
    const [row] = index;
    sum(0, a.shape[1], (k) => a.at(row, k)) satisfies Value<"float32">;
    // @ts-expect-error the declared shape takes two indices
    a.at(row);
    // @ts-expect-error and this one takes one
    y.set([row, row], 0);
    // @ts-expect-error an integer has no square root
    row.sqrt();
    // @ts-expect-error a bool cannot be summed
    sum(0, 4, (k) => k.lt(2));
    // @ts-expect-error the grid has one axis
    index[1];
    // @ts-expect-error a select of two whole numbers is an int32
    select<"float32">(row.eq(0), 1, 0).div(2) satisfies Value<"float32">;
  },
  { gridRank: 1 },
);
