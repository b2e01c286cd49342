import { checkOptions, invalid, notInstance, stampVersion } from "../base/checks.ts";
import { knownOptions } from "../base/slips.ts";
import type { IndicesOf, InputArray, OutputArray, ShapeOf } from "../compiler/builder/arrays.ts";
import type { InputImage, OutputImage } from "../compiler/builder/images.ts";
import { trace } from "../compiler/builder/trace.ts";
import type { Index, Value } from "../compiler/builder/value.ts";
import type { Launchable } from "../compiler/launchable.ts";
import { TracedLaunchable } from "../compiler/lowering/variants.ts";
import { nativeLaunchable } from "../compiler/native.ts";
import {
  type ArrayParameter,
  type DeclaredShape,
  definitionsOf,
  type ImageParameter,
  type KernelParameters,
} from "../compiler/parameters.ts";
import type { ValueType } from "../ir/program.ts";
import type { DeviceBuffer } from "./buffer.ts";
import type { DeviceImage } from "./image.ts";
import type { Tensor } from "./tensor.ts";

export type { KernelParameters };

/** What `launch` takes for each parameter. */
export type KernelArguments<P extends KernelParameters> = {
  [K in keyof P]: P[K] extends ArrayParameter<infer D, boolean>
    ? Tensor<D> | DeviceBuffer
    : P[K] extends ImageParameter<boolean>
      ? DeviceImage
      : number | bigint | boolean;
};

/** Only a declared shape fixes the number of indices for the type checker. */
type IndicesFor<Parameter> = Parameter extends { readonly shape: infer S extends DeclaredShape }
  ? IndicesOf<ShapeOf<S["length"]>>
  : Index[];

type ThreeIndices = readonly [Value<"int32">, Value<"int32">, Value<"int32">];

/** The indices that a body gets. */
type GridIndices<Rank extends number> = number extends Rank ? ThreeIndices : ShapeOf<Rank>;

/** What a kernel's body gets for each parameter. */
export type KernelInputs<P extends KernelParameters> = {
  [K in keyof P]: P[K] extends ArrayParameter<infer D, infer W, infer R>
    ? W extends true
      ? OutputArray<D, ShapeOf<R>, IndicesFor<P[K]>>
      : InputArray<D, ShapeOf<R>, IndicesFor<P[K]>>
    : P[K] extends ImageParameter<infer W>
      ? W extends true
        ? OutputImage
        : InputImage
      : P[K] extends ValueType
        ? Value<P[K]>
        : never;
};

/** What one grid point does. It belongs to no device, and is compiled for each on first use. */
export interface Kernel<P extends KernelParameters> {
  /** For messages, profilers and generated code. */
  readonly name: string;
  /** As they were declared. */
  readonly parameters: P;
}

/** What `kernel` and `nativeKernel` take last. */
export interface KernelOptions {
  /** The default is "kernel". */
  name?: string;
  /** 1 to 6. The body gets exactly this many indices, and a grid of another rank is INVALID_ARGUMENT. */
  gridRank?: number;
}

/** Each backend adds its key and documents its calling convention: `cpu`, `webgpu` (WGSL), `cuda` (CUDA C++). */
// biome-ignore lint/suspicious/noEmptyInterface: backends fill it by declaration merging
export interface NativeSources {}

class DefinedKernel<P extends KernelParameters> implements Kernel<P> {
  readonly name: string;
  readonly parameters: P;
  readonly #launchable: Launchable;

  constructor(parameters: P, launchable: Launchable) {
    this.name = launchable.name;
    this.parameters = Object.freeze({ ...parameters });
    this.#launchable = launchable;
  }

  get [Symbol.toStringTag](): string {
    return "Kernel";
  }

  static launchableOf(kernel: unknown): Launchable {
    if (typeof kernel === "object" && kernel !== null && #launchable in kernel) return kernel.#launchable;
    throw notInstance("kernel", "Kernel", kernel);
  }
}
stampVersion(DefinedKernel.prototype);

/** What the runtime needs to launch a user's kernel; INVALID_ARGUMENT for anything else. */
export const launchableOf: (kernel: unknown) => Launchable = DefinedKernel.launchableOf;

/** A backend's grid has three axes. Core folds further ones into the first, which it cannot do to hand-written code. */
const MAX_GRID_RANK = { kernel: 6, nativeKernel: 3 };

function checkKernelOptions(options: KernelOptions | undefined, owner: keyof typeof MAX_GRID_RANK) {
  const { name = "kernel", gridRank } = knownOptions(options, ["name", "gridRank"], `${owner}()`);
  if (typeof name !== "string") throw invalid("options.name", "a string", name);
  if (gridRank !== undefined && !(Number.isInteger(gridRank) && gridRank >= 1 && gridRank <= MAX_GRID_RANK[owner])) {
    throw invalid("options.gridRank", `a whole number from 1 to ${MAX_GRID_RANK[owner]}`, gridRank);
  }
  return { name, gridRank };
}

/**
 * Runs `body` once, now, to trace what one grid point does. Without a `gridRank` it gets three indices, of which those
 * past the grid's rank are 0.
 */
export function kernel<const P extends KernelParameters, const Rank extends number = number>(
  parameters: P,
  body: (inputs: KernelInputs<P>, index: GridIndices<NoInfer<Rank>>) => void,
  options?: KernelOptions & { gridRank?: Rank },
): Kernel<P> {
  const traced = trace(checkKernelOptions(options, "kernel"), definitionsOf(parameters), body);
  return new DefinedKernel(parameters, new TracedLaunchable(traced));
}

/** Hand-written code, launched and ordered like any other kernel. Its arrays must be contiguous. */
export function nativeKernel<const P extends KernelParameters>(
  parameters: P,
  sources: NativeSources,
  options?: KernelOptions,
): Kernel<P> {
  const definitions = definitionsOf(parameters);
  const given = Object.entries(checkOptions(sources, "sources")).filter(([, source]) => source !== undefined);
  if (given.length === 0) throw invalid("sources", "an object with a source under some platform's name", sources);
  return new DefinedKernel(
    parameters,
    nativeLaunchable(checkKernelOptions(options, "nativeKernel"), definitions, new Map(given)),
  );
}
