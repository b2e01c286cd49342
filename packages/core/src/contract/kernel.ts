import type { ArraySlot, ImageSlot, KernelSignature, ScalarSlot } from "../ir/program.ts";

/** What a backend's compiler can take. Core rewrites the rest in simpler operations. */
export interface KernelFeatures {
  /** It loads and stores float16 elements itself. Otherwise it gets uint16 arrays, and conversions on bits. */
  readonly float16?: boolean;
  /** Compiling takes about a millisecond, so core may make more variants, with small sizes and strides as constants. */
  readonly fastCompile?: boolean;
}

/** A hand-written kernel. Its arrays are contiguous, and two of them may be the very same block. */
export interface NativeProgram extends KernelSignature {
  /** What the user gave under this platform's name in `nativeKernel`'s sources, unchecked. */
  readonly source: unknown;
  /**
   * Every slot, in the order of the user's parameters. On a device without `createImage`, an image `p` is four slots:
   * the array `p`, and the int32 scalars `p_width`, `p_height` and `p_rowPitch` (in bytes).
   */
  readonly parameters: readonly (ArraySlot | ImageSlot | ScalarSlot)[];
}

/** A compiled kernel. Core compiles each program once for a device, and launches it on any of its streams. */
export interface KernelImpl {
  /** What users get from `device.prepare`. */
  readonly native?: unknown;
  /** Called once, when no launch is pending and none can follow. Never throws. */
  dispose?(): void;
}
