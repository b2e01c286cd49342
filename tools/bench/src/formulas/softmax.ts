import { type Device, Tensor } from "@halyard/core";
import { input, kernel, maximum, output, parallel, sum, type Value } from "@halyard/core/kernel";
import { onCpu } from "../cpu/contenders.ts";
import { randomFloats } from "../harness/data.ts";
import { HALYARD, type Row, speedAtLeast } from "../harness/suite.ts";
import { type JaxArray, jaxJs } from "../peers/jax.ts";
import { JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";
import { floatsOn, type Launching, launching } from "./launching.ts";

export const ROWS = 4096;
export const COLUMNS = 1000;
const SHAPE = [ROWS, COLUMNS];

export const softmax = kernel(
  { x: input("float32", ["rows", "n"]), y: output("float32", ["rows", "n"]) },
  ({ x, y }, [row]) => {
    const n = x.shape[1];
    const top = maximum(0, n, (j) => x.at(row, j));
    const weight = (j: Value<"int32">) => x.at(row, j).sub(top).exp();
    const total = sum(0, n, weight);
    parallel(0, n, (j) => y.set([row, j], weight(j).div(total)));
  },
);

export const logits = (): Float32Array => randomFloats(ROWS * COLUMNS, 1, 4);

export function softmaxOn(device: Device): Launching {
  const y = Tensor.empty(SHAPE, { device });
  return launching(softmax, [ROWS], { x: floatsOn(device, logits(), SHAPE), y }, y);
}

export const softmaxRow: Row = {
  name: "softmax",
  title: "Softmax of 4,096 rows of 1,000",
  contenders: {
    [HALYARD]: onCpu(softmaxOn),
    [TENSORFLOW]: tensorFlow((tf) => {
      const x = tf.tensor(logits(), SHAPE);
      return () => tf.softmax(x);
    }),
    [JAX]: jaxJs(({ jit, nn, numpy: np }) => {
      const x = np.array(logits(), { shape: SHAPE });
      const work = jit((x: JaxArray) => nn.softmax(x));
      return () => work(x.ref);
    }),
    [NUMPY]: numPy("softmax", () => ({ logits: logits(), columns: COLUMNS })),
  },
  expected: () => ({ values: plainLoop(logits(), new Float32Array(ROWS * COLUMNS)), tolerance: 1e-7 }),
  targets: [speedAtLeast(1.4, TENSORFLOW)],
};

function plainLoop(x: Float32Array, y: Float32Array): Float32Array {
  for (let start = 0; start < x.length; start += COLUMNS) {
    const end = start + COLUMNS;
    let largest = x[start] as number;
    for (let i = start; i < end; i++) if ((x[i] as number) > largest) largest = x[i] as number;
    let sum = 0;
    for (let i = start; i < end; i++) {
      const power = Math.exp((x[i] as number) - largest);
      y[i] = power;
      sum += power;
    }
    for (let i = start, gain = 1 / sum; i < end; i++) y[i] = (y[i] as number) * gain;
  }
  return y;
}
