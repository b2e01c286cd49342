import { Tensor } from "@halyard/core";
import { input, kernel, output, parallel, sum, type Value } from "@halyard/core/kernel";
import { onCpu, plain } from "../cpu/contenders.ts";
import { floatsOn, launching } from "../formulas/launching.ts";
import { randomFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row } from "../harness/suite.ts";
import { NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";

const ROWS = 4096;
const WIDTH = 768;
const EPSILON = 1e-5;

const layerNorm = kernel(
  {
    x: input("float32", ["rows", "n"]),
    gain: input("float32", ["n"]),
    bias: input("float32", ["n"]),
    y: output("float32", ["rows", "n"]),
  },
  ({ x, gain, bias, y }, [row]) => {
    const n = x.shape[1];
    const mean = sum(0, n, (j) => x.at(row, j)).div(n.cast("float32"));
    const centred = (j: Value<"int32">) => x.at(row, j).sub(mean);
    const scale = sum(0, n, (j) => centred(j).mul(centred(j)))
      .div(n.cast("float32"))
      .add(EPSILON)
      .rsqrt();
    parallel(0, n, (j) => y.set([row, j], centred(j).mul(scale).mul(gain.at(j)).add(bias.at(j))));
  },
);

const inputs = () => ({ x: randomFloats(ROWS * WIDTH, 1), gain: randomFloats(WIDTH, 2), bias: randomFloats(WIDTH, 3) });

function plainLoop({ x, gain, bias }: ReturnType<typeof inputs>, y: Float32Array): Float32Array {
  for (let start = 0; start < x.length; start += WIDTH) {
    let [mean, variance] = [0, 0];
    for (let j = 0; j < WIDTH; j++) mean += x[start + j] as number;
    mean /= WIDTH;
    for (let j = 0; j < WIDTH; j++) {
      const centred = (x[start + j] as number) - mean;
      variance += centred * centred;
    }
    const scale = 1 / Math.sqrt(variance / WIDTH + EPSILON);
    for (let j = 0; j < WIDTH; j++)
      y[start + j] = ((x[start + j] as number) - mean) * scale * (gain[j] as number) + (bias[j] as number);
  }
  return y;
}

export const layerNormRow: Row = {
  name: "layer-norm",
  title: "Layer norm of 4,096 rows of 768",
  contenders: {
    [HALYARD]: onCpu((device) => {
      const { x, gain, bias } = inputs();
      const y = Tensor.empty([ROWS, WIDTH], { device });
      const args = {
        x: floatsOn(device, x, y.shape),
        gain: floatsOn(device, gain, [WIDTH]),
        bias: floatsOn(device, bias, [WIDTH]),
        y,
      };
      return launching(layerNorm, [ROWS], args, y);
    }),
    [JAVASCRIPT]: plain(() => {
      const [arrays, y] = [inputs(), new Float32Array(ROWS * WIDTH)];
      return () => plainLoop(arrays, y);
    }),
    [TENSORFLOW]: tensorFlow((tf) => {
      const arrays = inputs();
      const [x, gain, bias] = [tf.tensor(arrays.x, [ROWS, WIDTH]), tf.tensor(arrays.gain), tf.tensor(arrays.bias)];
      return () => {
        const centred = tf.sub(x, tf.mean(x, 1, true));
        const scale = tf.rsqrt(tf.add(tf.mean(tf.mul(centred, centred), 1, true), EPSILON));
        return tf.add(tf.mul(tf.mul(centred, scale), gain), bias);
      };
    }),
    [NUMPY]: numPy("layer_norm", () => ({ ...inputs(), epsilon: EPSILON })),
  },
  expected: () => ({ values: plainLoop(inputs(), new Float32Array(ROWS * WIDTH)), tolerance: 1e-5 }),
  targets: [],
};
