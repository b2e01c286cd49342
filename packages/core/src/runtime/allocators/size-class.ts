import { roundUp } from "@halyard/bytes";

/** The alignment of every allocation, unless a larger one is asked for. It suits CUDA's loads and WebGPU's bindings. */
export const DEFAULT_ALIGNMENT = 256;

const CLASSES_PER_DOUBLING = 8;

/** Rounds a length up to its size class, which wastes under an eighth of it, or under 256 bytes. */
export function sizeClassOf(byteLength: number): number {
  const power = byteLength < 2 ** 31 ? 1 << (31 - Math.clz32(byteLength | 1)) : 2 ** Math.floor(Math.log2(byteLength));
  return roundUp(byteLength, Math.max(power / CLASSES_PER_DOUBLING, DEFAULT_ALIGNMENT));
}
