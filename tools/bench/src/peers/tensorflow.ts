import type { Trial } from "../harness/suite.ts";
import { peerVersion, requirePeer } from "./install.ts";
import { TENSORFLOW } from "./names.ts";

/** A TensorFlow.js tensor. The peers' own types are not installed when this package is checked. */
export interface TfTensor {
  data(): Promise<ArrayLike<number>>;
  dispose(): void;
}
type Binary = (a: TfTensor | number, b: TfTensor | number) => TfTensor;

/** The part of TensorFlow.js that the rows use. */
export interface TensorFlow extends Record<"add" | "sub" | "mul" | "lessEqual", Binary> {
  env(): { set(flag: string, value: boolean | number): void };
  setBackend(name: string): Promise<boolean>;
  enableProdMode(): void;
  tidy<const T extends TfTensor | readonly TfTensor[]>(work: () => T): T;
  dispose(tensors: TfTensor[]): void;
  tensor(values: ArrayLike<number>, shape?: number[], dtype?: "float32" | "int32"): TfTensor;
  scalar(value: number): TfTensor;
  zeros(shape: number[]): TfTensor;
  cast(x: TfTensor, dtype: "float32" | "int32"): TfTensor;
  tanh(x: TfTensor): TfTensor;
  rsqrt(x: TfTensor): TfTensor;
  sum(x: TfTensor, axis: number): TfTensor;
  mean(x: TfTensor, axis: number, keepDims: boolean): TfTensor;
  argMax(x: TfTensor, axis: number): TfTensor;
  floor(x: TfTensor): TfTensor;
  softmax(x: TfTensor): TfTensor;
  matMul(a: TfTensor, b: TfTensor): TfTensor;
  depthwiseConv2d(x: TfTensor, filter: TfTensor, stride: number, padding: "same"): TfTensor;
  transpose(x: TfTensor, axes?: number[]): TfTensor;
  image: { resizeBilinear(x: TfTensor, size: number[], alignCorners: boolean, halfPixelCenters: boolean): TfTensor };
}

/** TensorFlow.js in production mode. For "webgpu", set `navigator.gpu` first. */
export async function loadTensorFlow(backend: "wasm" | "webgpu"): Promise<TensorFlow> {
  const tf = requirePeer<TensorFlow>("@tensorflow/tfjs-core");
  tf.enableProdMode();
  requirePeer(`@tensorflow/tfjs-backend-${backend}`);
  // Otherwise small tensors never reach the GPU.
  if (backend === "webgpu") tf.env().set("WEBGPU_CPU_FORWARD", false);
  if (!(await tf.setBackend(backend))) throw new Error(`TensorFlow.js could not start its ${backend} backend`);
  return tf;
}

/** The library and its version, for a trial's `note`. */
export const tensorFlowNote = (): string => `${TENSORFLOW} ${peerVersion("@tensorflow/tfjs-core")}`;

/**
 * A contender on the wasm backend, which has SIMD and, in Node, one thread. `setUp` gives the work of one run,
 * which is handed the result of the run before. That result stays resident, unless `readBack` is set.
 */
export function tensorFlow(setUp: (tf: TensorFlow) => (previous?: TfTensor) => TfTensor, { readBack = false } = {}) {
  return async (): Promise<Trial> => {
    const tf = await loadTensorFlow("wasm");
    const work = setUp(tf);
    let latest: TfTensor;
    return {
      threads: 1,
      note: tensorFlowNote(),
      async run() {
        const previous: TfTensor | undefined = latest;
        latest = tf.tidy(() => work(previous));
        previous?.dispose();
        if (readBack) await latest.data();
      },
      result: () => latest.data(),
    };
  };
}
