/** The libraries' names as contenders. */
export const GPU_JS = "gpu.js";
export const TENSORFLOW = "TensorFlow.js";
export const JAX = "jax-js";
export const NUMPY = "NumPy";
export const ONNX_RUNTIME = "onnxruntime-node";

/** The peers that must be installed, and that a quick run leaves out. */
export const LIBRARIES: readonly string[] = [GPU_JS, TENSORFLOW, JAX, NUMPY, ONNX_RUNTIME];
