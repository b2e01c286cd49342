/** The libraries' names as contenders. */
export const GPU_JS = "gpu.js";
export const TENSORFLOW = "TensorFlow.js";
export const JAX = "jax-js";
export const NUMPY = "NumPy";
export const ONNX_RUNTIME = "onnxruntime-node";
export const ONNX_RUNTIME_WEB = "onnxruntime-web";
export const LLAMA_CPP = "node-llama-cpp";
/** What cpu-native is compared with where no native library does the work. */
export const CPU_BACKEND = "the cpu backend";
/** It decodes a small model faster so. */
export const LLAMA_CPP_ALONE = "node-llama-cpp on 1 thread";

/** The peers that must be installed, and that a quick run leaves out. */
export const LIBRARIES: readonly string[] = [
  GPU_JS,
  TENSORFLOW,
  JAX,
  NUMPY,
  ONNX_RUNTIME,
  ONNX_RUNTIME_WEB,
  LLAMA_CPP,
  LLAMA_CPP_ALONE,
];
