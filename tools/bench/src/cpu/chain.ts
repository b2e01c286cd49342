import { type Device, Tensor } from "@halyard/core";
import { kernel, output } from "@halyard/core/kernel";
import { randomWholeFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row, speedAtLeast, type Work } from "../harness/suite.ts";
import { type GpuArray, type GpuThread, gpuJs } from "../peers/gpu-js.ts";
import { type Jax, type JaxArray, jaxJs } from "../peers/jax.ts";
import { GPU_JS, JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { type TensorFlow, type TfTensor, tensorFlow } from "../peers/tensorflow.ts";
import { onCpu, plain } from "./contenders.ts";

/** The values that each launch of a chain adds 1 to. */
export const LENGTH = 256;

/** What a chain starts from. */
export const start = (): Float32Array => randomWholeFloats(LENGTH, 1);

const increment = kernel({ values: output("float32") }, ({ values }, [i]) => values.set(i, values.at(i).add(1)));

/** The cost of a launch: each adds 1 to the result of the one before, and the last is read. */
export function chainRow(scale = 1): Row {
  const launches = 1000 * scale;
  return {
    name: "chain",
    title: "A chain of 256-element launches, each",
    operations: launches,
    watchStalls: true,
    contenders: {
      [HALYARD]: onCpu((device) => chainOn(device, launches)),
      [JAVASCRIPT]: plain(() => () => repeat(launches, start(), plainLoop)),
      [GPU_JS]: gpuJs(gpuJsBody, { output: [LENGTH], asyncMode: false }, (kernel) => {
        return () => repeat(launches, start(), (values) => kernel(values) as Float32Array);
      }),
      [TENSORFLOW]: tensorFlow((tf) => chainWithTensorFlow(tf, launches), { readBack: true }),
      [JAX]: jaxJs((jax) => chainWithJax(jax, launches), { readBack: true }),
      [NUMPY]: numPy("chain", () => ({ first: start(), launches })),
    },
    expected: () => ({ values: start().map((value) => value + launches) }),
    targets: [speedAtLeast(2, TENSORFLOW)],
  };
}

/** The same chain, issued while its stream is held up, so that every launch waits in the queue. */
export function queueRow(launches: number): Row {
  return {
    name: `queue-${launches}`,
    title: `${launches.toLocaleString("en")} launches queued behind a host task`,
    contenders: { [HALYARD]: onCpu((device) => chainOn(device, launches, { held: true })) },
    expected: chainRow(launches / 1000).expected,
    targets: [],
  };
}

/** The chain on any device. */
export function chainOn(device: Device, launches: number, { held = false } = {}): Work {
  const { stream } = device;
  const values = Tensor.empty([LENGTH], { device });
  const into = new Float32Array(LENGTH);
  return {
    run() {
      values.write(start());
      if (held) stream.enqueue(() => new Promise((resolve) => setImmediate(resolve)));
      for (let launch = 0; launch < launches; launch++) stream.launch(increment, [LENGTH], { values });
      return values.read({ into });
    },
    result: () => into,
  };
}

/** The chain on any backend. Run it inside `tidy`. */
export function chainWithTensorFlow(tf: TensorFlow, launches: number): () => TfTensor {
  const one = tf.scalar(1);
  return () => repeat(launches, tf.tensor(start()), (values) => tf.add(values, one));
}

/** The chain on any backend. Only a step is jitted, or the whole chain would become one launch. */
export function chainWithJax({ jit, numpy: np }: Jax, launches: number): () => JaxArray {
  const step = jit((values: JaxArray) => values.add(1));
  return () => repeat(launches, np.array(start()), step);
}

function repeat<T>(times: number, first: T, step: (value: T) => T): T {
  let value = first;
  for (let time = 0; time < times; time++) value = step(value);
  return value;
}

function plainLoop(values: Float32Array): Float32Array {
  for (let i = 0; i < values.length; i++) values[i] = (values[i] as number) + 1;
  return values;
}

function gpuJsBody(this: GpuThread, values: GpuArray): number {
  return (values[this.thread.x] as number) + 1;
}
