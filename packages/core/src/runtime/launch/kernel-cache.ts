// The kernels that a device has compiled.

import { type ErrorCode, HalyardError, toHalyardError } from "../../base/error.ts";
import type { BoundArgument, KernelTarget, Launchable, Stage, Variant } from "../../compiler/launchable.ts";
import type { KernelImpl } from "../../contract/kernel.ts";
import type { DeviceImpl } from "../../contract/platform.ts";
import type { KernelProgram } from "../../ir/program.ts";
import type { Finalizers } from "../device/finalizers.ts";
import type { DeviceInfo } from "../device/info.ts";
import { blockOf, type View } from "../memory/view.ts";
import { nextTurn } from "../ordering/turns.ts";

/** What the cache needs of its device. */
export interface KernelOwner {
  readonly impl: DeviceImpl;
  readonly info: DeviceInfo;
  readonly finalizers: Finalizers;
  onFailure(failure: HalyardError): void;
  unlessLost<T>(promise: Promise<T>): Promise<T>;
}

/** One variant on one device. Once it is no longer `pending`, it has a kernel for each stage, or a `failure`. */
export interface Compilation {
  readonly variant: Variant;
  /** Keeps the compiled code from being disposed while a launch is queued. */
  readonly owner: CompiledKernel;
  readonly kernels: KernelImpl[];
  pending?: Promise<void> | undefined;
  failure?: HalyardError;
}

/** What a device has for one kernel. It is freed when the kernel is collected. */
export interface CompiledKernel {
  readonly compilations: Map<Variant, Compilation>;
  /** The kernel's tables, on the device. */
  readonly tables: Map<object, View>;
}

/** A wrapped handle's address is the caller's affair. Every other allocation starts on a multiple of 256. */
function addressOf(argument: BoundArgument): number {
  const { view } = argument as { view?: View };
  if (view === undefined) return 0;
  return view.allocation.isForeign ? Number.NaN : blockOf(view).byteOffset;
}

export class KernelCache {
  readonly target: KernelTarget;
  readonly #device: KernelOwner;
  /** Weak, so that compiled code goes when its kernel does. */
  readonly #byKernel = new WeakMap<Launchable, CompiledKernel>();
  readonly #pending = new Set<Promise<unknown>>();

  constructor(device: KernelOwner) {
    const { impl, info } = device;
    this.#device = device;
    // Each is read by name, as a backend's features may be getters of a class.
    const { float16, fastCompile, operations, dotLength, byteWindows, looseFloats, vectors, workgroups } =
      impl.kernelFeatures ?? {};
    this.target = {
      ...{ float16, fastCompile, operations, dotLength, byteWindows, looseFloats, vectors, workgroups },
      platform: info.platform,
      nativeImages: impl.createImage !== undefined,
      addressOf,
      pause: nextTurn,
    };
  }

  /** Throws if the device cannot run the kernel. */
  entryOf(kernel: Launchable): CompiledKernel {
    let entry = this.#byKernel.get(kernel);
    if (entry === undefined) {
      const refusal = this.refusalOf(kernel);
      if (refusal !== undefined) throw refusal;
      entry = { compilations: new Map(), tables: new Map() };
      this.#byKernel.set(kernel, entry);
    }
    return entry;
  }

  /** Why the device cannot run the kernel, if it cannot. */
  refusalOf(kernel: Launchable): HalyardError | undefined {
    const { impl, info } = this.#device;
    const platforms = kernel.nativePlatforms;
    if (platforms !== undefined && !platforms.includes(info.platform)) {
      return this.#refusal("UNSUPPORTED", kernel, `, which has sources only for: ${platforms.join(", ")}`);
    }
    if ((platforms === undefined ? impl.compile : impl.compileNative) === undefined) {
      return this.#refusal("UNSUPPORTED", kernel, `: its platform has no ${platforms ? "native " : ""}kernels`);
    }
    const missing = kernel.dtypes.filter((dtype) => !info.kernelDTypes.includes(dtype));
    if (missing.length > 0)
      return this.#refusal("UNSUPPORTED", kernel, `, which uses ${missing.join(", ")}: see info.kernelDTypes`);
    const maxScalars = impl.kernelFeatures?.maxScalars ?? Infinity;
    if (kernel.scalarCount > maxScalars) {
      const problem = `: it uses ${kernel.scalarCount} scalars, but the limit is ${maxScalars}. Pass them in an array`;
      return this.#refusal("LIMIT_EXCEEDED", kernel, problem);
    }
    const own = kernel.parameters.filter((parameter) => parameter.kind === "scalar" || !parameter.isAdded);
    const countOf = (kind: string): number => own.filter((parameter) => parameter.kind === kind).length;
    const [arrays, images] = [countOf("array"), countOf("image")];
    return this.#tooManyArrays(kernel, this.target.nativeImages ? Math.max(arrays, images) : arrays + images, "");
  }

  /** Starts compiling where that is needed. A failure is not kept, as its cause may pass. */
  compilationOf(kernel: Launchable, variant: Variant): Compilation {
    const owner = this.entryOf(kernel);
    const known = owner.compilations.get(variant);
    if (known !== undefined) return known;
    for (const { arrays } of variant.stages) {
      const refusal = this.#tooManyArrays(
        kernel,
        arrays.length,
        ", with those for its tables, its temporary memory, its prints and its checks",
      );
      if (refusal !== undefined) throw refusal;
    }
    const device = this.#device;
    const compilation: Compilation = { variant, owner, kernels: [] };
    owner.compilations.set(variant, compilation);
    const fail = (thrown: unknown): void => {
      owner.compilations.delete(variant);
      const what = `the kernel ${JSON.stringify(kernel.name)} does not compile on ${device.info.name}`;
      compilation.failure ??= toHalyardError(thrown, "COMPILE_FAILED", what);
      device.onFailure(compilation.failure);
    };
    const waits = variant.stages.flatMap((stage, position) => {
      const succeed = (compiled: KernelImpl): void => {
        compilation.kernels[position] = compiled;
        if (compiled.dispose !== undefined) device.finalizers.add(owner, compiled.dispose.bind(compiled));
      };
      try {
        const result = this.#compile(stage);
        if (result instanceof Promise) return [device.unlessLost(result.then(succeed)).catch(fail)];
        succeed(result);
      } catch (thrown) {
        fail(thrown);
      }
      return [];
    });
    if (waits.length > 0) {
      compilation.pending = this.track(Promise.all(waits)).then(() => {
        compilation.pending = undefined;
      });
    }
    return compilation;
  }

  /** Gives the finished compilation of a variant, or rejects. */
  async compiled(kernel: Launchable, variant: Variant | Promise<Variant>): Promise<Compilation> {
    const compilation = this.compilationOf(kernel, variant instanceof Promise ? await this.track(variant) : variant);
    await compilation.pending;
    if (compilation.failure !== undefined) throw compilation.failure;
    return compilation;
  }

  /** Has `whenIdle` wait for this work too. */
  track<T>(work: Promise<T>): Promise<T> {
    const over: Promise<unknown> = Promise.allSettled([work]).then(() => this.#pending.delete(over));
    this.#pending.add(over);
    return work;
  }

  /** Waits until nothing is being lowered or compiled. */
  async whenIdle(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  #compile({ program }: Stage): KernelImpl | Promise<KernelImpl> {
    const { impl } = this.#device;
    // The program has nothing that the backend's features did not ask for.
    return (
      "source" in program ? impl.compileNative?.(program) : impl.compile?.(program as KernelProgram)
    ) as KernelImpl;
  }

  #tooManyArrays(kernel: Launchable, count: number, detail: string): HalyardError | undefined {
    const { maxKernelArrays } = this.#device.info.limits;
    if (count <= maxKernelArrays) return undefined;
    return this.#refusal(
      "LIMIT_EXCEEDED",
      kernel,
      `: it takes ${count} arrays${detail}; maxKernelArrays is ${maxKernelArrays}`,
    );
  }

  #refusal(code: ErrorCode, { name }: Launchable, problem: string): HalyardError {
    return new HalyardError(code, `${this.#device.info.name} cannot run the kernel ${JSON.stringify(name)}${problem}`);
  }
}
