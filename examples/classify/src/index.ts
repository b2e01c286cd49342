/** The part that needs no Node, which the benchmarks share. */
export { type Cropping, crop } from "./crop.ts";
export { resnet } from "./resnet.ts";
