import { type Stream, Tensor } from "@halyard/core";
import { input, kernel, output, type Value } from "@halyard/core/kernel";
import { DEVIATION, type Frame, MEAN } from "./frame.ts";

type Int = Value<"int32">;
type Float = Value<"float32">;

/** Along one axis: the two pixels that an output pixel's centre lies between, and how far it is towards the second. */
function neighbours(index: Int, inputSize: Int, outputSize: Int): [Int, Int, Float] {
  const scale = inputSize.cast("float32").div(outputSize.cast("float32"));
  const centre = index.cast("float32").add(0.5).mul(scale).sub(0.5).max(0);
  const last = inputSize.sub(1);
  const first = centre.cast("int32").clamp(0, last);
  return [first, first.add(1).min(last), centre.sub(first.cast("float32"))];
}

const mix = (from: Float, to: Float, weight: Float): Float => from.add(to.sub(from).mul(weight));

/** Bytes of shape [height, width, 3] in; resized, normalised planes out. The grid is a plane's height and width. */
export const resizeAndNormalise = kernel(
  { pixels: input("uint8", 3), planes: output("float32", 3) },
  ({ pixels, planes }, [y, x]) => {
    const [top, bottom, down] = neighbours(y, pixels.shape[0], planes.shape[1]);
    const [left, right, across] = neighbours(x, pixels.shape[1], planes.shape[2]);

    for (const channel of [0, 1, 2] as const) {
      const at = (row: Int, column: Int): Float => pixels.at(row, column, channel).cast("float32");
      const upper = mix(at(top, left), at(top, right), across);
      const lower = mix(at(bottom, left), at(bottom, right), across);
      const value = mix(upper, lower, down);
      planes.set([channel, y, x], value.sub(MEAN[channel]).div(DEVIATION[channel]));
    }
  },
  { name: "resizeAndNormalise" },
);

/**
 * Queues a frame's upload on `uploads`, and its kernel on the device's own stream, so that one frame can travel while
 * another is computed. Halyard makes the kernel wait for its pixels, and keeps them until it is done.
 */
export function preprocess(frame: Frame, planes: Tensor<"float32">, uploads: Stream = planes.device.stream): void {
  const { device } = planes;
  const shape = [frame.height, frame.width, 3];
  using pixels = Tensor.from(frame.pixels, { device, dtype: "uint8", shape, stream: uploads });
  device.stream.launch(resizeAndNormalise, planes.shape.slice(1), { pixels, planes });
}
