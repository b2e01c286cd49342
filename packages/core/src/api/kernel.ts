import { checkOptions, invalid, notInstance, stampVersion } from "../base/checks.ts";
import type { InputArray, InputImage, OutputArray, OutputImage, ShapeOf } from "../compiler/builder/memory.ts";
import { record } from "../compiler/builder/record.ts";
import type { Value } from "../compiler/builder/value.ts";
import type { Launchable } from "../compiler/launchable.ts";
import { RecordedLaunchable } from "../compiler/lowering/variants.ts";
import { nativeLaunchable } from "../compiler/native.ts";
import {
  type ArrayParameter,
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

/** What a kernel's body gets for each parameter. */
export type KernelInputs<P extends KernelParameters> = {
  [K in keyof P]: P[K] extends ArrayParameter<infer D, infer W, infer R>
    ? W extends true
      ? OutputArray<D, ShapeOf<R>>
      : InputArray<D, ShapeOf<R>>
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

function nameIn(options: KernelOptions | undefined): string {
  const { name = "kernel" } = checkOptions(options);
  if (typeof name !== "string") throw invalid("options.name", "a string", name);
  return name;
}

/**
 * Runs `body` once, now, to record what one grid point does. It takes one index for each grid dimension; indices past
 * the grid's rank are 0.
 */
export function kernel<const P extends KernelParameters>(
  parameters: P,
  body: (inputs: KernelInputs<P>, index: readonly [Value<"int32">, Value<"int32">, Value<"int32">]) => void,
  options?: KernelOptions,
): Kernel<P> {
  const recorded = record(nameIn(options), definitionsOf(parameters), body);
  return new DefinedKernel(parameters, new RecordedLaunchable(recorded));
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
  return new DefinedKernel(parameters, nativeLaunchable(nameIn(options), definitions, new Map(given)));
}
