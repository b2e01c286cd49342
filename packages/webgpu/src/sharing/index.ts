// What both entry points export: the ways to share images and tensors with the rest of a WebGPU program.

export { writeExternalImage } from "./external-image.ts";
export { gpuBufferOf } from "./gpu-buffer.ts";
export { present } from "./present.ts";
