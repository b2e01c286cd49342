import { Tensor } from "@halyard/core";
import { input, kernel, loop, output, variable } from "@halyard/core/kernel";
import { onCpu, plain } from "../cpu/contenders.ts";
import { randomFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row } from "../harness/suite.ts";
import { type GpuArray, type GpuThread, gpuJs } from "../peers/gpu-js.ts";
import { type JaxArray, jaxJs } from "../peers/jax.ts";
import { GPU_JS, JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";

const ROWS = 4096;
const COLUMNS = 1000;
const SHAPE = [ROWS, COLUMNS];

const softmax = kernel({ x: input("float32", 2), y: output("float32", 2) }, ({ x, y }, [row]) => {
  const columns = x.shape[1];
  const largest = variable("float32", x.at(row, 0));
  loop(1, columns, (column) => largest.set(largest.get().max(x.at(row, column))));
  const sum = variable("float32", 0);
  loop(0, columns, (column) => {
    const power = x.at(row, column).sub(largest.get()).exp();
    y.set([row, column], power);
    sum.set(sum.get().add(power));
  });
  loop(0, columns, (column) => y.set([row, column], y.at(row, column).div(sum.get())));
});

const logits = (): Float32Array => randomFloats(ROWS * COLUMNS, 1, 4);

/** Reductions along rows, with a grid point for each row. */
export const softmaxRow: Row = {
  name: "softmax",
  title: "Softmax of 4,096 rows of 1,000",
  watchStalls: true,
  contenders: {
    [HALYARD]: onCpu((device) => {
      const x = Tensor.from(logits(), { device, dtype: "float32", shape: SHAPE });
      const y = Tensor.empty(SHAPE, { device });
      return {
        run() {
          device.stream.launch(softmax, [ROWS], { x, y });
          return device.stream.synchronize();
        },
        result: () => y.read(),
      };
    }),
    [JAVASCRIPT]: plain(() => {
      const [x, y] = [logits(), new Float32Array(ROWS * COLUMNS)];
      return () => plainLoop(x, y);
    }),
    // A gpu.js thread gives one value, so the rows' sums take a pass of their own.
    [GPU_JS]: gpuJs(gpuJsPower, { output: [COLUMNS, ROWS], constants: { columns: COLUMNS } }, (power, compile) => {
      const logSum = compile(gpuJsLogSum, { output: [ROWS], constants: { columns: COLUMNS } });
      const x = logits();
      return async () => power(x, await logSum(x));
    }),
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
  targets: [],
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

function gpuJsLogSum(this: GpuThread<"columns">, x: GpuArray): number {
  const start = this.thread.x * this.constants.columns;
  let largest = x[start] as number;
  for (let i = 0; i < this.constants.columns; i++) largest = Math.max(largest, x[start + i] as number);
  let sum = 0;
  for (let i = 0; i < this.constants.columns; i++) sum += Math.exp((x[start + i] as number) - largest);
  return largest + Math.log(sum);
}

function gpuJsPower(this: GpuThread<"columns">, x: GpuArray, logSums: GpuArray): number {
  const logit = x[this.thread.y * this.constants.columns + this.thread.x] as number;
  return Math.exp(logit - (logSums[this.thread.y] as number));
}
