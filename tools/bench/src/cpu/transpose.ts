import { Tensor } from "@halyard/core";
import { randomFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row, speedAtLeast } from "../harness/suite.ts";
import { type GpuArray, type GpuThread, gpuJs } from "../peers/gpu-js.ts";
import { type JaxArray, jaxJs } from "../peers/jax.ts";
import { GPU_JS, JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { COPY_BANDWIDTH, plainCopy } from "../peers/plain-copy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";
import { onCpu, plain } from "./contenders.ts";

const TILE_ROWS = 64;

/** A strided copy. */
export function transposeRow(scale = 1): Row {
  const side = 4 * Math.round(1024 * Math.sqrt(scale));
  const shape = [side, side];
  const values = (): Float32Array => randomFloats(side * side, 1);
  return {
    name: "transpose",
    title: "Transpose of 4096²",
    trafficBytes: 8 * side * side,
    watchStalls: true,
    contenders: {
      [HALYARD]: onCpu((device) => {
        const source = Tensor.from(values(), { device, dtype: "float32", shape });
        const result = Tensor.empty(shape, { device });
        return {
          run() {
            result.copyFrom(source.permute([1, 0]));
            return device.stream.synchronize();
          },
          result: () => result.read(),
        };
      }),
      [JAVASCRIPT]: plain(() => {
        const [source, result] = [values(), new Float32Array(side * side)];
        return () => tiledLoop(source, result, side);
      }),
      [GPU_JS]: gpuJs(gpuJsBody, { output: shape, constants: { side } }, (kernel) => {
        const source = values();
        return () => kernel(source);
      }),
      [TENSORFLOW]: tensorFlow((tf) => {
        const source = tf.tensor(values(), shape);
        return () => tf.transpose(source);
      }),
      [JAX]: jaxJs(({ jit, numpy: np }) => {
        const source = np.array(values(), { shape });
        // Outside `jit`, a transpose is only a view.
        const work = jit((x: JaxArray) => x.transpose());
        return () => work(source.ref);
      }),
      [NUMPY]: numPy("transpose", () => ({ values: values(), side })),
      [COPY_BANDWIDTH]: plainCopy(8 * side * side),
    },
    expected: () => ({ values: tiledLoop(values(), new Float32Array(side * side), side) }),
    targets: [speedAtLeast(4, JAVASCRIPT)],
  };
}

/** Tiles of `TILE_ROWS` by 4, the fastest shape that we found. `side` is a multiple of 4. */
function tiledLoop(source: Float32Array, result: Float32Array, side: number): Float32Array {
  for (let top = 0; top < side; top += TILE_ROWS) {
    const bottom = Math.min(top + TILE_ROWS, side);
    for (let x = 0; x < side; x += 4) {
      for (let y = top, from = x * side + top, to = top * side + x; y < bottom; y++, from++, to += side) {
        result[to] = source[from] as number;
        result[to + 1] = source[from + side] as number;
        result[to + 2] = source[from + 2 * side] as number;
        result[to + 3] = source[from + 3 * side] as number;
      }
    }
  }
  return result;
}

function gpuJsBody(this: GpuThread<"side">, source: GpuArray): number {
  return source[this.thread.x * this.constants.side + this.thread.y] as number;
}
