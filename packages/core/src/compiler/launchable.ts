// What a launch needs from a kernel. The runtime checks arguments against `parameters`, then asks for a variant.

import type { DType } from "../base/dtype.ts";
import type { ImageFormat } from "../base/image-format.ts";
import type { ArrayLayout } from "../base/layout.ts";
import type { NativeProgram } from "../contract/kernel.ts";
import type { KernelProgram, ValueType } from "../ir/program.ts";

/** `reads` and `writes` say what the body really does; a native kernel reads all, and writes what is writable. */
interface Access {
  readonly writable: boolean;
  readonly reads: boolean;
  readonly writes: boolean;
}

export type ParameterDefinition =
  | { readonly kind: "scalar"; readonly name: string; readonly type: ValueType }
  | ({ readonly kind: "array"; readonly name: string; readonly dtype: DType; readonly rank: number } & Access)
  | ({ readonly kind: "image"; readonly name: string; readonly format: ImageFormat } & Access);

/** The visible part of an image. `rowPitch` is in bytes, and 0 for a native image. */
export interface ImageLayout {
  readonly width: number;
  readonly height: number;
  readonly rowPitch: number;
}

/**
 * A checked argument: a scalar in the form of `Launch.scalars`, or a layout. An array's layout has the parameter's
 * rank, and each of its sizes, and its span, is below 2^31.
 */
export type BoundArgument = number | bigint | ArrayLayout | ImageLayout;

/** What a device's compiler takes. Each device has one such object. */
export interface KernelTarget {
  readonly platform: string;
  readonly nativeImages: boolean;
  readonly float16: boolean;
  readonly fastCompile: boolean;
}

export interface BoundLaunch {
  /** No size is 0. */
  readonly grid: readonly number[];
  /** One for each parameter. */
  readonly args: readonly BoundArgument[];
  /** For each parameter, the first one that is the very same view, or itself. Left out where all are distinct. */
  readonly aliases: readonly number[] | undefined;
}

/** A kernel, lowered for one kind of launch. The same object serves every such launch. */
export interface Variant {
  /** Undefined where nothing is written, so that there is nothing to run. */
  readonly program: KernelProgram | NativeProgram | undefined;
  /** For each array slot, the position of the parameter that supplies it: an array, or a pitched image. */
  readonly arrayParameters: readonly number[];
  readonly imageParameters: readonly number[];
  /** A new array of the values for the scalar slots. */
  scalars(launch: BoundLaunch): (number | bigint)[];
}

export interface Launchable {
  readonly name: string;
  /** In the user's order. */
  readonly parameters: readonly ParameterDefinition[];
  /** What the device's `kernelDTypes` must hold: the arrays' dtypes, and every 64-bit type that is computed in. */
  readonly dtypes: readonly DType[];
  /** The platforms that a native kernel has a source for; undefined for a recorded one. */
  readonly nativePlatforms: readonly string[] | undefined;
  /** Runs at every launch, so it allocates nothing once the variant exists. */
  variantFor(target: KernelTarget, launch: BoundLaunch): Variant;
  /** The variant of the most likely launch: contiguous, distinct arrays that hold the grid. */
  typicalVariant(target: KernelTarget): Variant;
  /** Whether the launch provably sets every element of that parameter. Asked only after a failure. */
  overwrites(parameter: number, launch: BoundLaunch): boolean;
}
