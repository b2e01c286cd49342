// Formulas on webgpu, from a host array to a host array, beside WGSL that has the same schedule.

import { Tensor } from "@halyard/core";
import { expectedProduct, factorsOf, matmul, type Sizes } from "../formulas/product.ts";
import { COLUMNS, softmaxRow as cpuSoftmaxRow, logits, ROWS, softmax } from "../formulas/softmax.ts";
import { MEGA, randomWholeFloats } from "../harness/data.ts";
import { HALYARD, type Row, timeAtMost, type Work } from "../harness/suite.ts";
import { JAX, TENSORFLOW } from "../peers/names.ts";
import { CAST_SHADER, productShader, softmaxShader } from "./by-hand.ts";
import { jaxOnWebGpu, onWebGpu, RAW, raw, tensorFlowOnWebGpu } from "./contenders.ts";

const targets = [timeAtMost(1.3, RAW)];

function hostToHost(
  values: Float32Array,
  x: Tensor<"float32">,
  work: () => void,
  y: Tensor,
  into: Float32Array | Uint16Array,
): Work {
  return {
    run() {
      x.write(values);
      work();
      return y.read({ into });
    },
    result: () => into,
  };
}

export function productRow(side = 512): Row {
  const sizes: Sizes = [side, side, side];
  const shape = [side, side];
  function both(): Float32Array {
    const { a, b } = factorsOf(sizes);
    return Float32Array.from([...a, ...b]);
  }
  return {
    name: "webgpu-product",
    title: `Matrix product, ${side}³, host to host`,
    contenders: {
      [HALYARD]: onWebGpu((device) => {
        const [factors, c] = [Tensor.empty([2, ...shape], { device }), Tensor.empty(shape, { device })];
        const args = { a: factors.select(0, 0), b: factors.select(0, 1), c };
        return hostToHost(
          both(),
          factors,
          () => device.stream.launch(matmul, shape, args),
          c,
          new Float32Array(c.size),
        );
      }),
      [RAW]: raw(() => ({
        code: productShader(side),
        byteLengths: [8 * side * side, 4 * side * side],
        input: both(),
        dispatch: (pass) => pass.dispatchWorkgroups(side / 64, side / 64),
      })),
      [TENSORFLOW]: tensorFlowOnWebGpu((tf) => {
        const { a, b } = factorsOf(sizes);
        return () => tf.matMul(tf.tensor(a, shape), tf.tensor(b, shape));
      }),
      [JAX]: jaxOnWebGpu(({ numpy: np }) => {
        const { a, b } = factorsOf(sizes);
        return () => np.matmul(np.array(a, { shape }), np.array(b, { shape }));
      }),
    },
    expected: () => expectedProduct(sizes),
    targets,
  };
}

export function softmaxRow(): Row {
  const shape = [ROWS, COLUMNS];
  return {
    name: "webgpu-softmax",
    title: `${cpuSoftmaxRow.title}, host to host`,
    contenders: {
      [HALYARD]: onWebGpu((device) => {
        const [x, y] = [Tensor.empty(shape, { device }), Tensor.empty(shape, { device })];
        return hostToHost(
          logits(),
          x,
          () => device.stream.launch(softmax, [ROWS], { x, y }),
          y,
          new Float32Array(y.size),
        );
      }),
      [RAW]: raw(() => ({
        code: softmaxShader(COLUMNS),
        byteLengths: [4 * ROWS * COLUMNS, 4 * ROWS * COLUMNS],
        input: logits(),
        dispatch: (pass) => pass.dispatchWorkgroups(ROWS),
      })),
      [TENSORFLOW]: tensorFlowOnWebGpu((tf) => {
        const x = logits();
        return () => tf.softmax(tf.tensor(x, shape));
      }),
      [JAX]: jaxOnWebGpu(({ jit, nn, numpy: np }) => {
        const [x, work] = [logits(), jit(nn.softmax)];
        return () => work(np.array(x, { shape }));
      }),
    },
    expected: cpuSoftmaxRow.expected,
    targets,
  };
}

export function castRow(length = 4 * MEGA): Row {
  // Whole numbers from 1 to 256, which need no rounding. Their float16 is their float32 with a shorter exponent.
  const floats = () => randomWholeFloats(length, 1).map((value) => value + 1);
  return {
    name: "webgpu-float16",
    title: "float32 to float16, 4M, host to host",
    contenders: {
      [HALYARD]: onWebGpu((device) => {
        const [x, y] = [Tensor.empty([length], { device }), Tensor.empty([length], { device, dtype: "float16" })];
        return hostToHost(floats(), x, () => y.copyFrom(x, { cast: true }), y, new Uint16Array(length));
      }),
      [RAW]: raw(() => ({
        code: CAST_SHADER,
        byteLengths: [4 * length, 2 * length],
        input: floats(),
        Result: Uint16Array,
        dispatch: (pass) => pass.dispatchWorkgroups(length / 128),
      })),
    },
    expected: () => ({ values: new Uint32Array(floats().buffer).map((bits) => (bits >> 13) - (112 << 10)) }),
    targets,
  };
}
