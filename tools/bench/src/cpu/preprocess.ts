import { type Device, Tensor } from "@halyard/core";
import { DEVIATION, type Frame, MEAN, plainLoop, preprocess, testCard, toleranceFor } from "preprocess";
import { HALYARD, JAVASCRIPT, type Row, speedAtLeast, type Work } from "../harness/suite.ts";
import { type GpuArray, type GpuThread, gpuJs } from "../peers/gpu-js.ts";
import { type Jax, type JaxArray, jaxJs } from "../peers/jax.ts";
import { GPU_JS, JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { type TensorFlow, type TfTensor, tensorFlow } from "../peers/tensorflow.ts";
import { onCpu, plain } from "./contenders.ts";

/** The main job's kernel, from a host array to a host array. */
export function preprocessRow(scale = 1): Row {
  const side = (pixels: number): number => Math.round(pixels * Math.sqrt(scale));
  const [width, height, size] = [side(1920), side(1080), side(640)];
  const card = (): Frame => testCard(width, height);
  return {
    name: "preprocess",
    title: "Pre-processing 1080p to 640², host to host",
    contenders: {
      [HALYARD]: onCpu((device) => hostToHost(device, card(), size)),
      [JAVASCRIPT]: plain(() => {
        const [frame, into] = [card(), new Float32Array(3 * size * size)];
        return () => plainLoop(frame, size, into);
      }),
      [GPU_JS]: gpuJs(gpuJsBody, { output: [size, size, 3], constants: { width, height, size } }, (kernel) => {
        const { pixels } = card();
        return () => kernel(pixels, MEAN, DEVIATION);
      }),
      [TENSORFLOW]: tensorFlow((tf) => withTensorFlow(tf, card(), size), { readBack: true }),
      [JAX]: jaxJs((jax) => withJax(jax, card(), size), { readBack: true }),
      [NUMPY]: numPy("preprocess", () => ({ ...card(), size, mean: MEAN, deviation: DEVIATION })),
    },
    expected() {
      const frame = card();
      return { values: plainLoop(frame, size), tolerance: toleranceFor(frame) };
    },
    targets: [speedAtLeast(2.5, JAVASCRIPT), speedAtLeast(4, GPU_JS, TENSORFLOW, JAX)],
  };
}

/** One frame's work on any device. */
export function hostToHost(device: Device, frame: Frame, size: number): Work {
  const planes = Tensor.empty([3, size, size], { device });
  const into = new Float32Array(planes.size);
  return {
    run() {
      preprocess(frame, planes);
      return planes.read({ into });
    },
    result: () => into,
  };
}

function gpuJsBody(
  this: GpuThread<"width" | "height" | "size">,
  pixels: GpuArray,
  mean: GpuArray,
  deviation: GpuArray,
) {
  const y = Math.max(((this.thread.y + 0.5) * this.constants.height) / this.constants.size - 0.5, 0);
  const x = Math.max(((this.thread.x + 0.5) * this.constants.width) / this.constants.size - 0.5, 0);
  const top = Math.floor(y) * this.constants.width * 3 + this.thread.z;
  const bottom = Math.min(Math.floor(y) + 1, this.constants.height - 1) * this.constants.width * 3 + this.thread.z;
  const left = Math.floor(x) * 3;
  const right = Math.min(Math.floor(x) + 1, this.constants.width - 1) * 3;
  const across = x - Math.floor(x);
  const upper = (pixels[top + left] as number) * (1 - across) + (pixels[top + right] as number) * across;
  const lower = (pixels[bottom + left] as number) * (1 - across) + (pixels[bottom + right] as number) * across;
  const value = upper + (lower - upper) * (y - Math.floor(y));
  return (value - (mean[this.thread.z] as number)) / (deviation[this.thread.z] as number);
}

/** One frame's work on any backend. TensorFlow.js has no bytes, so they are widened into an array that is reused. */
export function withTensorFlow(tf: TensorFlow, { width, height, pixels }: Frame, size: number): () => TfTensor {
  const widened = new Float32Array(pixels.length);
  const mean = tf.tensor(MEAN, [3, 1, 1]);
  const gain = tf.tensor(
    DEVIATION.map((deviation) => 1 / deviation),
    [3, 1, 1],
  );
  return () => {
    widened.set(pixels);
    const resized = tf.image.resizeBilinear(tf.tensor(widened, [height, width, 3]), [size, size], false, true);
    return tf.mul(tf.sub(tf.transpose(resized, [2, 0, 1]), mean), gain);
  };
}

/**
 * One frame's work on any backend. jax-js has neither bytes nor a resize. The frame goes up as it is, four bytes to a
 * word, and a jitted function gathers from it through resident tables.
 */
function withJax({ jit, numpy: np }: Jax, { width, height, pixels }: Frame, size: number): () => JaxArray {
  const centres = (side: number): number[] =>
    Array.from({ length: size }, (_, i) => Math.max(((i + 0.5) * side) / size - 0.5, 0));
  const [ys, xs] = [centres(height), centres(width)];
  const down = np.array(Float32Array.from(ys, fraction), { shape: [size, 1] });
  const across = np.array(Float32Array.from(xs, fraction));
  const mean = np.array(Float32Array.from(MEAN), { shape: [3, 1, 1] });
  const gain = np.array(
    Float32Array.from(DEVIATION, (deviation) => 1 / deviation),
    { shape: [3, 1, 1] },
  );

  function corner(below: number, beside: number): (words: JaxArray) => JaxArray {
    const rows = ys.map((y) => Math.min(Math.floor(y) + below, height - 1) * width * 3);
    const columns = xs.map((x) => Math.min(Math.floor(x) + beside, width - 1) * 3);
    const offsets = [0, 1, 2].flatMap((channel) => rows.flatMap((row) => columns.map((x) => row + x + channel)));
    const table = (entry: (offset: number) => number): JaxArray =>
      np.array(Int32Array.from(offsets, entry), { shape: [3, size, size] });
    const [indices, shifts] = [table((offset) => offset >> 2), table((offset) => (offset & 3) * 8)];
    return (words) => np.bitwiseAnd(np.rightShift(words.slice(indices.ref), shifts.ref), 255).astype("float32");
  }
  const [topLeft, topRight, bottomLeft, bottomRight] = [corner(0, 0), corner(0, 1), corner(1, 0), corner(1, 1)];
  const mix = (from: JaxArray, to: JaxArray, weight: JaxArray): JaxArray => to.sub(from.ref).mul(weight.ref).add(from);
  const work = jit((words: JaxArray) => {
    const upper = mix(topLeft(words.ref), topRight(words.ref), across);
    const lower = mix(bottomLeft(words.ref), bottomRight(words), across);
    return mix(upper, lower, down).sub(mean.ref).mul(gain.ref);
  });
  return () => work(np.array(new Int32Array(pixels.buffer)));
}

const fraction = (value: number): number => value % 1;
