import type { OptionalValue } from "../ir/extended.ts";
import type { ArraySlot, ImageSlot, KernelSignature, ScalarSlot } from "../ir/program.ts";

/**
 * What a backend's compiler can take. Core rewrites the rest in simpler operations. With none of `operations`,
 * `dotLength`, `byteWindows`, `vectors` and `workgroups`, a backend gets a `KernelProgram`; else an `ExtendedProgram`.
 */
export interface KernelFeatures {
  /** It loads and stores float16 elements itself. Otherwise it gets uint16 arrays, and conversions on bits. */
  readonly float16?: boolean;
  /** Compiling takes about a millisecond, so core may make more variants, with small sizes and strides as constants. */
  readonly fastCompile?: boolean;
  /** The most scalars that a program may have, where there is a limit. */
  readonly maxScalars?: number;
  /** The further operations that it has. Without `compareExchange`, it has only the atomics that it lists. */
  readonly operations?: readonly OptionalValue["op"][];
  /** It has `dot` and `loadPacked` with this `count`. */
  readonly dotLength?: 2 | 4;
  /** It loads only whole words, so neighbouring bytes share a `loadPacked` of 4, for which any index must be harmless. */
  readonly byteWindows?: boolean;
  /** Its compiler may regroup floats, and round them either way, as WGSL allows. Core then leaves it no room to. */
  readonly looseFloats?: boolean;
  /** It is a CPU, and takes workgroups that run in lockstep. */
  readonly vectors?: VectorTarget;
  /** It is a GPU, and takes workgroups with shared arrays. */
  readonly workgroups?: WorkgroupTarget;
}

/**
 * A processor with vector registers. It runs a workgroup as a few vectors, on one thread, statement by statement. So
 * the workgroup is one subgroup, and the `source` of a `shuffle` is made from `localIndex` and constants alone.
 */
export interface VectorTarget {
  /** How many 32-bit values a register holds: 4 or more, and a power of two. */
  readonly lanes: number;
  readonly registers: number;
  /** The cache that one core has to itself. */
  readonly cacheBytes: number;
  /** One more than the highest `threadIndex`. No result depends on it. */
  readonly threads: number;
}

/** A processor that runs a workgroup's invocations in any order between barriers. */
export interface WorkgroupTarget {
  /** The largest `workgroupSize`: 64 or more. */
  readonly maxSize: number;
  /** The most that a program's `sharedArrays` may take: 16 KiB or more. */
  readonly sharedBytes: number;
  /** It has `shuffle` and `subgroupSize`. */
  readonly subgroups?: boolean;
  /** The most words that its `loadWords` and `storeWords` take, where it has those. */
  readonly accessWords?: 1 | 2 | 4;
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
  /** The text that was compiled, for `device.explain`. Without it, users see a listing of the IR. */
  readonly source?: unknown;
  /** Called once, when no launch is pending and none can follow. Never throws. */
  dispose?(): void;
}
