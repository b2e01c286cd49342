import { Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { MEGA, randomFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row, speedAtLeast } from "../harness/suite.ts";
import { type GpuArray, type GpuThread, gpuJs } from "../peers/gpu-js.ts";
import { type JaxArray, jaxJs } from "../peers/jax.ts";
import { GPU_JS, JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";
import { onCpu, plain } from "./contenders.ts";

const multiplyAddTanh = kernel(
  { a: input("float32"), b: input("float32"), c: input("float32"), result: output("float32") },
  ({ a, b, c, result }, [i]) => result.set(i, a.at(i).mul(b.at(i)).add(c.at(i).tanh())),
);

/** A fused elementwise expression with a math function in it. */
export function tanhRow(scale = 1): Row {
  const length = 4 * MEGA * scale;
  const inputs = <T>(place: (values: Float32Array) => T): Record<"a" | "b" | "c", T> => ({
    a: place(randomFloats(length, 1)),
    b: place(randomFloats(length, 2)),
    c: place(randomFloats(length, 3, 4)),
  });
  const onHost = () => inputs((values) => values);
  return {
    name: "tanh",
    title: "a*b+tanh(c), 4M",
    watchStalls: true,
    contenders: {
      [HALYARD]: onCpu((device) => {
        const result = Tensor.empty([length], { device });
        const args = { ...inputs((values) => Tensor.from(values, { device, dtype: "float32" })), result };
        return {
          run() {
            device.stream.launch(multiplyAddTanh, [length], args);
            return device.stream.synchronize();
          },
          result: () => result.read(),
        };
      }),
      [JAVASCRIPT]: plain(() => {
        const [arrays, result] = [onHost(), new Float32Array(length)];
        return () => plainLoop(arrays, result);
      }),
      [GPU_JS]: gpuJs(gpuJsBody, { output: [length] }, (kernel) => {
        const { a, b, c } = onHost();
        return () => kernel(a, b, c);
      }),
      [TENSORFLOW]: tensorFlow((tf) => {
        const { a, b, c } = inputs((values) => tf.tensor(values));
        return () => tf.add(tf.mul(a, b), tf.tanh(c));
      }),
      [JAX]: jaxJs(({ jit, numpy: np }) => {
        const { a, b, c } = inputs((values) => np.array(values));
        const work = jit((a: JaxArray, b: JaxArray, c: JaxArray) => a.mul(b).add(np.tanh(c)));
        return () => work(a.ref, b.ref, c.ref);
      }),
      [NUMPY]: numPy("tanh", onHost),
    },
    expected: () => ({ values: plainLoop(onHost(), new Float32Array(length)), tolerance: 2e-6 }),
    targets: [speedAtLeast(15, JAVASCRIPT), speedAtLeast(2, JAX)],
  };
}

function plainLoop({ a, b, c }: Record<"a" | "b" | "c", Float32Array>, result: Float32Array): Float32Array {
  for (let i = 0; i < result.length; i++) result[i] = (a[i] as number) * (b[i] as number) + Math.tanh(c[i] as number);
  return result;
}

function gpuJsBody(this: GpuThread, a: GpuArray, b: GpuArray, c: GpuArray): number {
  return (a[this.thread.x] as number) * (b[this.thread.x] as number) + Math.tanh(c[this.thread.x] as number);
}
