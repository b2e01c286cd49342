import { roundUp } from "@halyard/bytes";

/** The alignment of every allocation, unless a larger one is asked for. It suits CUDA's loads and WebGPU's bindings. */
export const DEFAULT_ALIGNMENT = 256;

/** Coarse classes let more requests share a block. For large blocks that would waste too much of a device. */
const CLASSES_PER_DOUBLING = { small: 8, large: 64 };
/** Classes are this far apart from where the small ones reach it to where the large ones do. */
const MEDIUM_STEP = 2 * 2 ** 20;

/** Rounds a length up to its size class. That wastes under an eighth of it, and under 2 MiB or a 64th of a large one. */
export function sizeClassOf(byteLength: number): number {
  const power = byteLength < 2 ** 31 ? 1 << (31 - Math.clz32(byteLength | 1)) : 2 ** Math.floor(Math.log2(byteLength));
  const step = Math.min(power / CLASSES_PER_DOUBLING.small, Math.max(power / CLASSES_PER_DOUBLING.large, MEDIUM_STEP));
  return roundUp(byteLength, Math.max(step, DEFAULT_ALIGNMENT));
}
