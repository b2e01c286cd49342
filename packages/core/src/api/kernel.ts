import { checkOptions, invalid, notInstance, stampVersion } from "../base/checks.ts";
import { knownOptions, reportSlip, type SlipListener } from "../base/slips.ts";
import type { IndicesOf, InputArray, OutputArray, ShapeOf } from "../compiler/builder/arrays.ts";
import type { InputImage, OutputImage } from "../compiler/builder/images.ts";
import { trace } from "../compiler/builder/trace.ts";
import type { Index, Value } from "../compiler/builder/value.ts";
import { Instruments } from "../compiler/diagnostics/instruments.ts";
import type { Launchable } from "../compiler/launchable.ts";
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

/** What stands behind a user's kernel. */
export interface KernelDefinition {
  readonly launchable: Launchable;
  /** A hand-written kernel has none. */
  readonly instruments: Instruments | undefined;
  /** The first that was made in defining it, for a checked device to refuse. */
  readonly slip: string | undefined;
}

/** Warns as usual, and remembers. */
class FirstSlip implements SlipListener {
  message: string | undefined;

  readonly onSlip = (message: string): void => {
    this.message ??= message;
    reportSlip(message);
  };
}

class DefinedKernel<P extends KernelParameters> implements Kernel<P> {
  readonly name: string;
  readonly parameters: P;
  readonly #definition: KernelDefinition;

  constructor(parameters: P, definition: KernelDefinition) {
    this.name = definition.launchable.name;
    this.parameters = Object.freeze({ ...parameters });
    this.#definition = definition;
  }

  get [Symbol.toStringTag](): string {
    return "Kernel";
  }

  static definitionOf(kernel: unknown): KernelDefinition {
    if (typeof kernel === "object" && kernel !== null && #definition in kernel) return kernel.#definition;
    throw notInstance("kernel", "Kernel", kernel);
  }
}
stampVersion(DefinedKernel.prototype);

/** What the runtime needs to launch a user's kernel; INVALID_ARGUMENT for anything else. */
export const definitionOf: (kernel: unknown) => KernelDefinition = DefinedKernel.definitionOf;

/** A backend's grid has three axes. Core folds further ones into the first, which it cannot do to hand-written code. */
const MAX_GRID_RANK = { kernel: 6, nativeKernel: 3 };

function checkKernelOptions(options: KernelOptions | undefined, owner: keyof typeof MAX_GRID_RANK, slips: FirstSlip) {
  const { name = "kernel", gridRank } = knownOptions(options, ["name", "gridRank"], `${owner}()`, slips);
  if (typeof name !== "string") throw invalid("options.name", "a string", name);
  if (gridRank !== undefined && !(Number.isInteger(gridRank) && gridRank >= 1 && gridRank <= MAX_GRID_RANK[owner])) {
    throw invalid("options.gridRank", `a whole number from 1 to ${MAX_GRID_RANK[owner]}`, gridRank);
  }
  return { name, gridRank };
}

/**
 * Defines a kernel. `body` says what one point of a grid does. It is called once, now, to trace its operations, and
 * gets the parameters and the point's indices. Without a `gridRank` it gets three indices, of which those past the
 * grid's rank are 0. Define a kernel once and launch it many times, since compiled code belongs to the kernel object.
 *
 * @example
 * ```ts
 * const double = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }, [i]) => y.set(i, x.at(i).mul(2)));
 * device.stream.launch(double, [x.size], { x, y });
 * ```
 */
export function kernel<const P extends KernelParameters, const Rank extends number = number>(
  parameters: P,
  body: (inputs: KernelInputs<P>, index: GridIndices<NoInfer<Rank>>) => void,
  options?: KernelOptions & { gridRank?: Rank },
): Kernel<P> {
  const slips = new FirstSlip();
  const traced = trace(checkKernelOptions(options, "kernel", slips), definitionsOf(parameters), body, slips);
  const instruments = new Instruments(traced, traced.lineFormats);
  return new DefinedKernel(parameters, { launchable: instruments.plain, instruments, slip: slips.message });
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
  const slips = new FirstSlip();
  const launchable = nativeLaunchable(checkKernelOptions(options, "nativeKernel", slips), definitions, new Map(given));
  return new DefinedKernel(parameters, { launchable, instruments: undefined, slip: slips.message });
}
