import { Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { randomBytes } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row } from "../harness/suite.ts";
import { type GpuArray, type GpuThread, gpuJs } from "../peers/gpu-js.ts";
import { type JaxArray, jaxJs } from "../peers/jax.ts";
import { GPU_JS, JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";
import { onCpu, plain } from "./contenders.ts";

const SIDE = 2048;
const SHAPE = [SIDE, SIDE];

const blur = kernel({ image: input("uint8", 2), result: output("uint8", 2) }, ({ image, result }, [y, x]) => {
  const row = (dy: number) => {
    const at = (dx: number) => image.at(y.add(dy), x.add(dx));
    return at(-1).add(at(0).mul(2)).add(at(1));
  };
  result.set([y, x], row(-1).add(row(0).mul(2)).add(row(1)).add(8).shr(4));
});

const pixels = (): Uint8Array => randomBytes(SIDE * SIDE, 1);

/** A binomial blur, rounded to nearest, with black beyond the edges. The libraries without bytes hold floats. */
export const blurRow: Row = {
  name: "blur",
  title: "3×3 blur of 2048² uint8",
  watchStalls: true,
  contenders: {
    [HALYARD]: onCpu((device) => {
      const image = Tensor.from(pixels(), { device, dtype: "uint8", shape: SHAPE });
      const result = Tensor.empty(SHAPE, { device, dtype: "uint8" });
      return {
        run() {
          device.stream.launch(blur, SHAPE, { image, result });
          return device.stream.synchronize();
        },
        result: () => result.read(),
      };
    }),
    [JAVASCRIPT]: plain(() => {
      const [image, result] = [pixels(), new Uint8Array(SIDE * SIDE)];
      return () => plainLoop(image, result);
    }),
    [GPU_JS]: gpuJs(gpuJsBody, { output: SHAPE, constants: { pitch: SIDE + 2 } }, (kernel) => {
      const image = pixels();
      const padded = new Float32Array((SIDE + 2) ** 2);
      for (let y = 0; y < SIDE; y++) padded.set(image.subarray(y * SIDE, (y + 1) * SIDE), (y + 1) * (SIDE + 2) + 1);
      return () => kernel(padded);
    }),
    [TENSORFLOW]: tensorFlow((tf) => {
      const image = tf.tensor(new Float32Array(pixels()), [SIDE, SIDE, 1]);
      const weights = tf.mul(tf.tensor([1, 2, 1, 2, 4, 2, 1, 2, 1], [3, 3, 1, 1]), 1 / 16);
      return () => tf.floor(tf.add(tf.depthwiseConv2d(image, weights, 1, "same"), 0.5));
    }),
    [JAX]: jaxJs(({ jit, numpy: np }) => {
      const padded = np.pad(np.array(new Float32Array(pixels()), { shape: SHAPE }), 1);
      const smooth = (at: (offset: number) => JaxArray): JaxArray => at(0).add(at(1).mul(2)).add(at(2));
      const work = jit((image: JaxArray) => {
        const sum = smooth((dy) => smooth((dx) => image.ref.slice([dy, dy + SIDE], [dx, dx + SIDE])));
        image.dispose();
        return np.floor(sum.add(8).mul(1 / 16));
      });
      const image = jit((view: JaxArray) => view.add(0))(padded);
      return () => work(image.ref);
    }),
    [NUMPY]: numPy("blur", () => ({ pixels: pixels(), side: SIDE })),
  },
  expected: () => ({ values: plainLoop(pixels(), new Uint8Array(SIDE * SIDE)) }),
  targets: [],
};

/** Slides three column sums along each row. */
function plainLoop(image: Uint8Array, result: Uint8Array): Uint8Array {
  const black = new Uint8Array(SIDE);
  const row = (y: number): Uint8Array => (y < 0 || y === SIDE ? black : image.subarray(y * SIDE, (y + 1) * SIDE));
  for (let y = 0; y < SIDE; y++) {
    const [above, here, below] = [row(y - 1), row(y), row(y + 1)];
    for (let x = 0, left = 0, middle = 0; x <= SIDE; x++) {
      const right = x < SIDE ? (above[x] as number) + 2 * (here[x] as number) + (below[x] as number) : 0;
      if (x > 0) result[y * SIDE + x - 1] = (left + 2 * middle + right + 8) >> 4;
      left = middle;
      middle = right;
    }
  }
  return result;
}

function gpuJsBody(this: GpuThread<"pitch">, padded: GpuArray): number {
  const above = this.thread.y * this.constants.pitch + this.thread.x;
  const here = above + this.constants.pitch;
  const below = here + this.constants.pitch;
  const top = (padded[above] as number) + 2 * (padded[above + 1] as number) + (padded[above + 2] as number);
  const middle = (padded[here] as number) + 2 * (padded[here + 1] as number) + (padded[here + 2] as number);
  const bottom = (padded[below] as number) + 2 * (padded[below + 1] as number) + (padded[below + 2] as number);
  return Math.floor((top + 2 * middle + bottom + 8) / 16);
}
