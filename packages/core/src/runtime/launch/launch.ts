import { hasCode } from "../../base/error.ts";
import { type ArrayLayout, isDense } from "../../base/layout.ts";
import type {
  ArraySource,
  BoundLaunch,
  Launchable,
  ParameterDefinition,
  Stage,
  Variant,
} from "../../compiler/launchable.ts";
import type { KernelImpl } from "../../contract/kernel.ts";
import type { Block, ImageImpl } from "../../contract/memory.ts";
import type { DeviceQueue } from "../device/context.ts";
import { withStaging, writeBytes } from "../memory/transfers.ts";
import { blockOf, nativeImageOf, type View, wholeView } from "../memory/view.ts";
import { unrecorded } from "../ordering/recording.ts";
import type { Access, BackendLaunch, LaunchWork } from "../ordering/work.ts";
import type { Compilation, CompiledKernel } from "./kernel-cache.ts";

/** Kernels index with int32. */
export const MAX_INDEX = 2 ** 31 - 1;

export interface ArrayArgument extends ArrayLayout {
  readonly view: View;
}

const NO_IMAGES: readonly ImageImpl[] = [];

/** The memory of a launch's array slots that are no parameter's: by a temporary's number, or by a table's object. */
type OwnMemory = Map<number | object, View>;

const keyOf = (source: Exclude<ArraySource, number>) => ("temporary" in source ? source.temporary : source);

/**
 * A launch whose arguments are known to be right: each array is an `ArrayArgument`, and each image an `ImageView`.
 * With `setsAll`, the caller vouches that it sets every element of its outputs.
 */
export function issueLaunch(queue: DeviceQueue, kernel: Launchable, bound: BoundLaunch, setsAll = false): void {
  const { kernels } = queue.owner;
  const variant = kernel.variantFor(kernels.target, bound);
  if (variant instanceof Promise) {
    queue.add(new KernelLaunch(kernel, bound, setsAll).madeLater(kernels.compiled(kernel, variant)));
    return;
  }
  if (variant.stages.length === 0) return;
  const compilation = kernels.compilationOf(kernel, variant);
  if (hasCode(compilation.failure, "LIMIT_EXCEEDED")) throw compilation.failure;
  const launch = new KernelLaunch(kernel, bound, setsAll, compilation);
  if (variant.temporaries.length + variant.tables.length === 0) queue.add(launch);
  else issueWithOwnMemory(queue, launch, variant, compilation.owner);
}

function issueWithOwnMemory(queue: DeviceQueue, launch: KernelLaunch, variant: Variant, owner: CompiledKernel): void {
  const memory: OwnMemory = new Map(
    variant.tables.map((table) => [table, unrecorded(() => tableOn(queue, owner, table))]),
  );
  const issueFrom = (temporary: number): void => {
    const byteLength = variant.temporaries[temporary]?.(launch);
    if (byteLength === undefined) {
      queue.add(launch.withMemory(memory));
      return;
    }
    const use = (view: View): void => {
      memory.set(temporary, view);
      issueFrom(temporary + 1);
    };
    withStaging(queue, byteLength, use, `${launch.label} needs temporary memory`);
  };
  issueFrom(0);
}

/** Uploads the table at its first use on a device, or again if that failed. */
function tableOn(queue: DeviceQueue, owner: CompiledKernel, table: { readonly bytes: Uint8Array }): View {
  const context = queue.owner;
  let view = owner.tables.get(table);
  if (view !== undefined && view.allocation.marks === undefined) return view;
  if (view === undefined) {
    const allocation = context.memory.allocate(table.bytes.length, queue);
    context.finalizers.add(owner, allocation.dispose.bind(allocation));
    view = wholeView(allocation);
    owner.tables.set(table, view);
  }
  writeBytes(queue, view, table.bytes, true);
  return view;
}

interface ArgumentAccess extends Access {
  readonly position?: number;
}

/** A long queue costs the collector time for every object that it keeps, so this keeps few. */
class KernelLaunch implements LaunchWork, BoundLaunch {
  readonly grid: BoundLaunch["grid"];
  readonly args: BoundLaunch["args"];
  readonly aliases: BoundLaunch["aliases"];
  readonly #kernel: Launchable;
  readonly #setsAll: boolean;
  #compilation: Partial<Compilation>;
  #memory: OwnMemory | undefined;

  constructor(kernel: Launchable, bound: BoundLaunch, setsAll: boolean, compilation?: Compilation) {
    this.#kernel = kernel;
    this.grid = bound.grid;
    this.args = bound.args;
    this.aliases = bound.aliases;
    this.#setsAll = setsAll;
    this.#compilation = compilation ?? {};
  }

  /** For a kernel so large that it is lowered between turns of the event loop. */
  madeLater(compiling: Promise<Compilation>): this {
    const settle = (compilation: Partial<Compilation>): void => {
      this.#compilation = compilation;
    };
    this.#compilation = { pending: compiling.then(settle, (failure) => settle({ failure })) };
    return this;
  }

  withMemory(memory: OwnMemory): this {
    this.#memory = memory;
    return this;
  }

  get kind(): "launch" {
    return "launch";
  }

  get label(): string {
    return `launch of ${this.#kernel.name}`;
  }

  get kernelName(): string {
    return this.#kernel.name;
  }

  get accesses(): ArgumentAccess[] {
    const accesses: ArgumentAccess[] = [];
    const { parameters } = this.#kernel;
    for (let position = 0; position < parameters.length; position++) {
      const parameter = parameters[position] as ParameterDefinition;
      if (parameter.kind === "scalar" || parameter.isUnused) continue;
      const mode = parameter.writes ? (parameter.reads ? "update" : "write") : "read";
      accesses.push({ range: (this.args[position] as ArrayArgument).view, mode, position });
    }
    if (this.#memory === undefined) return accesses;
    for (const [key, range] of this.#memory)
      accesses.push({ range, mode: typeof key === "number" ? "overwrite" : "read" });
    return accesses;
  }

  pending(): Promise<void> | undefined {
    return this.#compilation.pending;
  }

  launches(): BackendLaunch[] {
    const { variant, kernels, failure } = this.#compilation;
    if (failure !== undefined || variant === undefined || kernels === undefined) throw failure;
    return variant.stages.map((stage, position) => this.#launchOf(stage, kernels[position] as KernelImpl));
  }

  overwrites(access: Access): boolean {
    const position = (access as ArgumentAccess).position as number;
    const argument = this.args[position] as ArrayLayout | object;
    // The gaps of a strided tensor belong to other views, and keep their marks.
    return (!("shape" in argument) || isDense(argument)) && (this.#setsAll || this.#kernel.overwrites(position, this));
  }

  nameOf(access: Access): string | undefined {
    return this.#kernel.parameters[(access as ArgumentAccess).position ?? -1]?.name;
  }

  #launchOf(stage: Stage, kernel: KernelImpl): BackendLaunch {
    const viewAt = (position: number) => (this.args[position] as ArrayArgument).view;
    const arrays = new Array<Block>(stage.arrays.length);
    for (let slot = 0; slot < arrays.length; slot++) {
      const source = stage.arrays[slot] as ArraySource;
      arrays[slot] = blockOf(typeof source === "number" ? viewAt(source) : (this.#memory?.get(keyOf(source)) as View));
    }
    return {
      kernel,
      grid: stage.grid === undefined ? this.grid : stage.grid(this),
      arrays,
      images: stage.images.length === 0 ? NO_IMAGES : stage.images.map((position) => nativeImageOf(viewAt(position))),
      scalars: stage.scalars(this),
      operationCount: stage.operationCount?.(this),
    };
  }
}
