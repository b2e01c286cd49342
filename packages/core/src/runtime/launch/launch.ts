import { invalid } from "../../base/checks.ts";
import { HalyardError } from "../../base/error.ts";
import { isDense } from "../../base/layout.ts";
import type {
  BoundArgument,
  BoundLaunch,
  Launchable,
  ParameterDefinition,
  Variant,
} from "../../compiler/launchable.ts";
import { checkScalar } from "../../compiler/scalar.ts";
import type { Block, ImageImpl } from "../../contract/memory.ts";
import type { Outcome, StreamImpl } from "../../contract/stream.ts";
import type { DeviceQueue } from "../device/context.ts";
import { type ImageView, nativeImageOf } from "../image/image-view.ts";
import { blockOf } from "../memory/view.ts";
import type { Access, Work } from "../ordering/work.ts";
import { findAliases } from "./aliases.ts";
import { type ArrayArgument, checkArray, checkGrid, checkImage } from "./arguments.ts";
import type { Compilation } from "./kernel-cache.ts";

const NO_IMAGES: readonly ImageImpl[] = [];

/** A user's launch. */
export function launch(queue: DeviceQueue, kernel: Launchable, grid: readonly number[], named: unknown): void {
  const context = queue.owner;
  context.kernels.variantsOf(kernel);
  const sizes = checkGrid(grid);
  if (typeof named !== "object" || named === null) throw invalid("args", "an object", named);
  const { parameters } = kernel;
  const native = kernel.nativePlatforms !== undefined;
  const args = new Array<BoundArgument>(parameters.length);
  for (let position = 0; position < parameters.length; position++) {
    const parameter = parameters[position] as ParameterDefinition;
    const value = (named as Record<string, unknown>)[parameter.name];
    if (value === undefined) {
      const given = Object.keys(named).join(", ") || "none";
      throw new HalyardError(
        "INVALID_ARGUMENT",
        `the argument ${parameter.name} is missing; the arguments given are: ${given}`,
      );
    }
    if (parameter.kind === "scalar") args[position] = checkScalar(parameter.type, value, parameter.name);
    else if (parameter.kind === "array") args[position] = checkArray(context, parameter, value, native);
    else args[position] = checkImage(context, parameter, value);
  }
  const aliases = findAliases(parameters, args);
  if (sizes !== undefined) issueLaunch(queue, kernel, { grid: sizes, args, aliases });
}

/**
 * A launch whose arguments are known to be right: each array is an `ArrayArgument`, and each image an `ImageView`.
 * With `setsAll`, the caller vouches that it sets every element of its outputs.
 */
export function issueLaunch(queue: DeviceQueue, kernel: Launchable, bound: BoundLaunch, setsAll = false): void {
  const { kernels } = queue.owner;
  const variant = kernel.variantFor(kernels.target, bound);
  if (variant.program === undefined) return;
  const compilation = kernels.compilationOf(kernels.variantsOf(kernel), variant.program);
  queue.issue(new LaunchWork(kernel, bound, variant, compilation, setsAll));
}

interface ArgumentAccess extends Access {
  readonly position: number;
}

/** A long queue costs the collector time for every object that it keeps, so this keeps few. */
class LaunchWork implements Work, BoundLaunch {
  readonly grid: BoundLaunch["grid"];
  readonly args: BoundLaunch["args"];
  readonly aliases: BoundLaunch["aliases"];
  readonly #kernel: Launchable;
  readonly #variant: Variant;
  readonly #compilation: Compilation;
  readonly #setsAll: boolean;

  constructor(kernel: Launchable, bound: BoundLaunch, variant: Variant, compilation: Compilation, setsAll: boolean) {
    this.#setsAll = setsAll;
    this.#kernel = kernel;
    this.grid = bound.grid;
    this.args = bound.args;
    this.aliases = bound.aliases;
    this.#variant = variant;
    this.#compilation = compilation;
  }

  get accesses(): ArgumentAccess[] {
    const accesses: ArgumentAccess[] = [];
    const { parameters } = this.#kernel;
    for (let position = 0; position < parameters.length; position++) {
      const parameter = parameters[position] as ParameterDefinition;
      if (parameter.kind === "scalar") continue;
      const mode = parameter.writes ? (parameter.reads ? "update" : "write") : "read";
      accesses.push({ range: (this.args[position] as ArrayArgument).view, mode, position });
    }
    return accesses;
  }

  pending(): Promise<void> | undefined {
    return this.#compilation.pending;
  }

  submit(stream: StreamImpl): Outcome {
    const { kernel, failure } = this.#compilation;
    if (kernel === undefined) throw failure;
    const { grid, args } = this;
    const { arrayParameters, imageParameters } = this.#variant;
    const arrays = new Array<Block>(arrayParameters.length);
    for (let slot = 0; slot < arrays.length; slot++) {
      arrays[slot] = blockOf((args[arrayParameters[slot] as number] as ArrayArgument).view);
    }
    const images =
      imageParameters.length === 0
        ? NO_IMAGES
        : imageParameters.map((position) => nativeImageOf((args[position] as ImageView).view));
    return stream.launch?.(kernel, { grid, arrays, images, scalars: this.#variant.scalars(this) });
  }

  overwrites(access: Access): boolean {
    const { position } = access as ArgumentAccess;
    const argument = this.args[position] as ArrayArgument | ImageView;
    // The gaps of a strided tensor belong to other views, and keep their marks.
    return (!("shape" in argument) || isDense(argument)) && (this.#setsAll || this.#kernel.overwrites(position, this));
  }
}
