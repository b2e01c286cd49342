import { availableParallelism } from "node:os";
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

const SIDE = 512;
const SHAPE = [SIDE, SIDE];

const multiply = kernel(
  { a: input("float32", 2), b: input("float32", 2), product: output("float32", 2) },
  ({ a, b, product }, [row, column]) => {
    const sum = variable("float32", 0);
    loop(0, a.shape[1], (k) => sum.set(sum.get().add(a.at(row, k).mul(b.at(k, column)))));
    product.set([row, column], sum.get());
  },
);

const inputs = <T>(place: (values: Float32Array) => T): Record<"a" | "b", T> => ({
  a: place(randomFloats(SIDE * SIDE, 1)),
  b: place(randomFloats(SIDE * SIDE, 2)),
});
const onHost = () => inputs((values) => values);

/** The textbook kernel, against libraries that have a routine tuned for just this. */
export const matrixProductRow: Row = {
  name: "matrix-product",
  title: "Matrix product, 512³",
  watchStalls: true,
  contenders: {
    [HALYARD]: onCpu((device) => {
      const product = Tensor.empty(SHAPE, { device });
      const args = { ...inputs((values) => Tensor.from(values, { device, dtype: "float32", shape: SHAPE })), product };
      return {
        run() {
          device.stream.launch(multiply, SHAPE, args);
          return device.stream.synchronize();
        },
        result: () => product.read(),
      };
    }),
    [JAVASCRIPT]: plain(() => {
      const [arrays, product] = [onHost(), new Float32Array(SIDE * SIDE)];
      return () => plainLoop(arrays, product);
    }),
    [GPU_JS]: gpuJs(gpuJsBody, { output: SHAPE, constants: { side: SIDE } }, (kernel) => {
      const { a, b } = onHost();
      return () => kernel(a, b);
    }),
    [TENSORFLOW]: tensorFlow((tf) => {
      const { a, b } = inputs((values) => tf.tensor(values, SHAPE));
      return () => tf.matMul(a, b);
    }),
    [JAX]: jaxJs(({ jit, numpy: np }) => {
      const { a, b } = inputs((values) => np.array(values, { shape: SHAPE }));
      const work = jit((a: JaxArray, b: JaxArray) => np.matmul(a, b));
      return () => work(a.ref, b.ref);
    }),
    [NUMPY]: numPy("matrix_product", () => ({ ...onHost(), side: SIDE }), { threads: availableParallelism() }),
  },
  expected: () => ({ values: plainLoop(onHost(), new Float32Array(SIDE * SIDE)), tolerance: 1e-4 }),
  targets: [],
};

/** Adds four rows of `b` at a time into a row of the product, so that every access is in sequence. */
function plainLoop({ a, b }: Record<"a" | "b", Float32Array>, product: Float32Array): Float32Array {
  product.fill(0);
  for (let row = 0; row < SIDE * SIDE; row += SIDE) {
    for (let k = 0; k < SIDE; k += 4) {
      const a0 = a[row + k] as number;
      const a1 = a[row + k + 1] as number;
      const a2 = a[row + k + 2] as number;
      const a3 = a[row + k + 3] as number;
      for (let at = row, from = k * SIDE; at < row + SIDE; at++, from++) {
        const first = a0 * (b[from] as number) + a1 * (b[from + SIDE] as number);
        const second = a2 * (b[from + 2 * SIDE] as number) + a3 * (b[from + 3 * SIDE] as number);
        product[at] = (product[at] as number) + first + second;
      }
    }
  }
  return product;
}

function gpuJsBody(this: GpuThread<"side">, a: GpuArray, b: GpuArray): number {
  let sum = 0;
  for (let k = 0; k < this.constants.side; k++) {
    sum +=
      (a[this.thread.y * this.constants.side + k] as number) * (b[k * this.constants.side + this.thread.x] as number);
  }
  return sum;
}
