// What a launch needs from a kernel. The runtime checks arguments against `parameters`, then asks for a variant.

import type { DType } from "../base/dtype.ts";
import type { ImageFormat } from "../base/image-format.ts";
import type { ArrayLayout } from "../base/layout.ts";
import type { KernelFeatures, NativeProgram } from "../contract/kernel.ts";
import type { IrBlock, Program } from "../ir/nodes.ts";
import type { ValueType } from "../ir/program.ts";
import type { Scalar } from "../ir/types.ts";

/** `reads` and `writes` say what the body really does; a native kernel reads all, and writes what is writable. */
interface Access {
  readonly writable: boolean;
  readonly reads: boolean;
  readonly writes: boolean;
  /** Core supplies it, so it is no part of the user's count of arrays. */
  readonly isAdded?: boolean;
  /** A dry run has only its sizes, so a launch neither waits for it nor takes a failure's mark from it. */
  readonly isUnused?: boolean;
}

export interface ArrayDefinition extends Access {
  readonly kind: "array";
  readonly name: string;
  readonly dtype: DType;
  readonly rank: number;
  /** Where one was declared. */
  readonly shape?: readonly (string | number)[];
}

export interface ImageDefinition extends Access {
  readonly kind: "image";
  readonly name: string;
  readonly format: ImageFormat;
}

export type MemoryDefinition = ArrayDefinition | ImageDefinition;

export type ParameterDefinition =
  { readonly kind: "scalar"; readonly name: string; readonly type: ValueType } | MemoryDefinition;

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
export interface KernelTarget extends KernelFeatures {
  readonly platform: string;
  readonly nativeImages: boolean;
  /** The address of an array's or a pitched image's first byte, modulo 256; NaN where that is not known. */
  addressOf(argument: BoundArgument): number;
  /** A launch must stay one program. */
  readonly singleStage?: boolean;
  /** The program is for the interpreter, which has ranges and every function. */
  readonly forInterpreter?: boolean;
  /** Gives the event loop a turn. With this, a very large kernel is lowered a pass at a time. */
  readonly pause?: () => Promise<void>;
  /** Sees the IR after each pass. */
  readonly afterPass?: (body: IrBlock, pass: string) => void;
}

export interface BoundLaunch {
  /** No size is 0. */
  readonly grid: readonly number[];
  /** One for each parameter. */
  readonly args: readonly BoundArgument[];
  /** For each parameter, the first one that is the very same view, or itself. Left out where all are distinct. */
  readonly aliases: readonly number[] | undefined;
}

/** Works a number out from a launch, on the host. */
export type Reader<T = number> = (launch: BoundLaunch) => T;

/** Where an array slot's memory comes from. */
export type ArraySource =
  /** An array or a pitched image, by its position among the parameters. */
  | number
  /** One of the variant's `temporaries`. */
  | { readonly temporary: number }
  /** Constants. The object is the same in all of a kernel's variants. */
  | { readonly bytes: Uint8Array };

/** One program of a variant, and what to launch it with. */
export interface Stage {
  readonly program: Program | NativeProgram;
  /** One for each array slot. */
  readonly arrays: readonly ArraySource[];
  /** For each image slot, the position of its parameter. */
  readonly images: readonly number[];
  /** A new array of the values for the scalar slots. */
  readonly scalars: Reader<Scalar[]>;
  /** Where it is not the launch's own. */
  readonly grid?: Reader<readonly number[]> | undefined;
  /** As `Launch.operationCount`. */
  readonly operationCount?: Reader | undefined;
}

/** A kernel, lowered for one kind of launch. The same object serves every such launch. */
export interface Variant {
  /** To be run in order. There is none where nothing is written. */
  readonly stages: readonly Stage[];
  /** The byte length of each buffer that lasts for the launch alone. Each starts with any contents. */
  readonly temporaries: readonly Reader[];
  /** The constants among its stages' arrays. */
  readonly tables: readonly { readonly bytes: Uint8Array }[];
  /** How it runs and why, in sentences. */
  readonly schedule: readonly string[];
  /** What else is likely to make a launch slow, in sentences. */
  readonly remarks?: Reader<string[]> | undefined;
}

export interface Launchable {
  readonly name: string;
  /** In the user's order. */
  readonly parameters: readonly ParameterDefinition[];
  /** The rank that every grid must have, where the kernel declares one. */
  readonly gridRank: number | undefined;
  /** What the device's `kernelDTypes` must hold: the arrays' dtypes, and every 64-bit type that is computed in. */
  readonly dtypes: readonly DType[];
  /** How many of its scalar parameters it uses. */
  readonly scalarCount: number;
  /** The platforms that a native kernel has a source for; undefined for a traced one. */
  readonly nativePlatforms: readonly string[] | undefined;
  /** Runs at every launch, so it allocates nothing once the variant exists. Throws UNSUPPORTED. A promised variant has no temporaries or tables. */
  variantFor(target: KernelTarget, launch: BoundLaunch): Variant | Promise<Variant>;
  /** The variant of the most likely launch: large, contiguous, distinct arrays that hold the grid. */
  typicalVariant(target: KernelTarget): Variant | Promise<Variant>;
  /** Whether the launch provably sets every element of that parameter. Asked only after a failure. */
  overwrites(parameter: number, launch: BoundLaunch): boolean;
}
