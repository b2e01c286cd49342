import { availableParallelism } from "node:os";
import { type Device, Tensor } from "@halyard/core";
import { input, kernel, output, sum } from "@halyard/core/kernel";
import { onCpu } from "../cpu/contenders.ts";
import { randomFloats } from "../harness/data.ts";
import { type Expected, HALYARD, type Row, speedAtLeast } from "../harness/suite.ts";
import { type JaxArray, jaxJs } from "../peers/jax.ts";
import { JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";
import { floatsOn, type Launching, launching } from "./launching.ts";

export type Sizes = readonly [m: number, k: number, n: number];

export const matmul = kernel(
  { a: input("float32", ["m", "k"]), b: input("float32", ["k", "n"]), c: output("float32", ["m", "n"]) },
  ({ a, b, c }, [i, j]) =>
    c.set(
      [i, j],
      sum(0, a.shape[1], (k) => a.at(i, k).mul(b.at(k, j))),
    ),
);

export const factorsOf = ([m, k, n]: Sizes) => ({ a: randomFloats(m * k, 1), b: randomFloats(k * n, 2) });

/** With `transposed`, `b` lies in memory as n rows of k. */
export function productOn(device: Device, sizes: Sizes, transposed = false): Launching {
  const [m, k, n] = sizes;
  const { a, b } = factorsOf(sizes);
  const right = transposed ? floatsOn(device, b, [n, k]).permute([1, 0]) : floatsOn(device, b, [k, n]);
  const c = Tensor.empty([m, n], { device });
  return launching(matmul, [m, n], { a: floatsOn(device, a, [m, k]), b: right, c }, c);
}

export function expectedProduct(sizes: Sizes, transposed = false): Expected {
  const [m, k, n] = sizes;
  const { a, b } = factorsOf(sizes);
  const columns = transposed ? b : b.map((_, at) => b[(at % k) * n + Math.floor(at / k)] as number);
  const values = new Float32Array(m * n).map((_, at) => {
    const [row, column] = [Math.floor(at / n) * k, (at % n) * k];
    let total = 0;
    for (let step = 0; step < k; step++) total += (a[row + step] as number) * (columns[column + step] as number);
    return total;
  });
  return { values, tolerance: 2e-4 };
}

export function productRow(name: string, sizes: Sizes, transposed: boolean): Row {
  const [m, k, n] = sizes;
  const shapeOfB = transposed ? [n, k] : [k, n];
  return {
    name,
    title: `Matrix product, ${m === k ? `${m}³` : sizes.join("×")}${transposed ? ", b transposed" : ""}`,
    contenders: {
      [HALYARD]: onCpu((device) => productOn(device, sizes, transposed)),
      [TENSORFLOW]: tensorFlow((tf) => {
        const { a, b } = factorsOf(sizes);
        const [left, right] = [tf.tensor(a, [m, k]), tf.tensor(b, shapeOfB)];
        // Its fast routine takes only a plain `b`, and transposing first is far quicker than its other one.
        return () => tf.matMul(left, transposed ? tf.transpose(right) : right);
      }),
      [JAX]: jaxJs(({ jit, numpy: np }) => {
        const { a, b } = factorsOf(sizes);
        const [left, right] = [np.array(a, { shape: [m, k] }), np.array(b, { shape: shapeOfB })];
        const work = jit((x: JaxArray, y: JaxArray) => np.matmul(x, transposed ? y.transpose() : y));
        return () => work(left.ref, right.ref);
      }),
      [NUMPY]: numPy("matrix_product", () => ({ ...factorsOf(sizes), sizes, transposed: Number(transposed) }), {
        threads: availableParallelism(),
      }),
    },
    expected: () => expectedProduct(sizes, transposed),
    targets: [speedAtLeast(0.3, NUMPY), speedAtLeast(1.5, TENSORFLOW, JAX)],
  };
}
