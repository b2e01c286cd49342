import { Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { MEGA, randomWholeFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row, speedAtLeast } from "../harness/suite.ts";
import { type GpuArray, type GpuThread, gpuJs } from "../peers/gpu-js.ts";
import { type JaxArray, jaxJs } from "../peers/jax.ts";
import { GPU_JS, JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { COPY_BANDWIDTH, plainCopy } from "../peers/plain-copy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";
import { onCpu, plain } from "./contenders.ts";

const saxpy = kernel({ a: "float32", x: input("float32"), y: output("float32") }, ({ a, x, y }, [i]) => {
  y.set(i, a.mul(x.at(i)).add(y.at(i)));
});

/** `y = a * x + y`, which memory bounds. Each run builds on the one before, so the last check covers them all. */
export function saxpyRow(scale = 1): Row {
  const length = 16 * MEGA * scale;
  const a = 2.5;
  const inputs = <T>(place: (values: Float32Array) => T): Record<"x" | "y", T> => ({
    x: place(randomWholeFloats(length, 1)),
    y: place(randomWholeFloats(length, 2)),
  });
  const onHost = () => inputs((values) => values);
  return {
    name: "saxpy",
    title: "saxpy, 16M",
    trafficBytes: 12 * length,
    watchStalls: true,
    contenders: {
      [HALYARD]: onCpu((device) => {
        const { x, y } = inputs((values) => Tensor.from(values, { device, dtype: "float32" }));
        return {
          run() {
            device.stream.launch(saxpy, [length], { a, x, y });
            return device.stream.synchronize();
          },
          result: () => y.read(),
        };
      }),
      [JAVASCRIPT]: plain(() => {
        const arrays = onHost();
        return () => plainLoop(a, arrays);
      }),
      [GPU_JS]: gpuJs(gpuJsBody, { output: [length] }, (kernel) => {
        const { x, y } = onHost();
        return (previous = y) => kernel(a, x, previous);
      }),
      [TENSORFLOW]: tensorFlow((tf) => {
        const { x, y } = inputs((values) => tf.tensor(values));
        return (previous = y) => tf.add(tf.mul(x, a), previous);
      }),
      [JAX]: jaxJs(({ jit, numpy: np }) => {
        const { x, y } = inputs((values) => np.array(values));
        const work = jit((x: JaxArray, y: JaxArray) => x.mul(a).add(y));
        return (previous = y) => work(x.ref, previous.ref);
      }),
      [NUMPY]: numPy("saxpy", () => ({ a, ...onHost() })),
      [COPY_BANDWIDTH]: plainCopy(12 * length),
    },
    expected: (runs) => ({ values: plainLoop(a * runs, onHost()) }),
    targets: [speedAtLeast(1.5, JAX), speedAtLeast(0.8, COPY_BANDWIDTH)],
  };
}

function plainLoop(a: number, { x, y }: Record<"x" | "y", Float32Array>): Float32Array {
  for (let i = 0; i < y.length; i += 4) {
    y[i] = a * (x[i] as number) + (y[i] as number);
    y[i + 1] = a * (x[i + 1] as number) + (y[i + 1] as number);
    y[i + 2] = a * (x[i + 2] as number) + (y[i + 2] as number);
    y[i + 3] = a * (x[i + 3] as number) + (y[i + 3] as number);
  }
  return y;
}

function gpuJsBody(this: GpuThread, a: number, x: GpuArray, y: GpuArray): number {
  return a * (x[this.thread.x] as number) + (y[this.thread.x] as number);
}
