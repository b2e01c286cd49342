// The kernels that a device has compiled.

import { HalyardError, toHalyardError } from "../../base/error.ts";
import type { KernelTarget, Launchable, Variant } from "../../compiler/launchable.ts";
import type { KernelImpl } from "../../contract/kernel.ts";
import type { DeviceContext } from "../device/context.ts";

type Program = NonNullable<Variant["program"]>;

/** One program on one device. Once it is no longer `pending`, it has a `kernel` or a `failure`. */
export interface Compilation {
  /** Keeps the compiled code from being disposed while a launch is queued. */
  readonly variants: Variants;
  pending?: Promise<void> | undefined;
  kernel?: KernelImpl;
  failure?: HalyardError;
}

export type Variants = Map<Program, Compilation>;

export class KernelCache {
  readonly target: KernelTarget;
  readonly #context: DeviceContext;
  /** Weak, so that compiled code goes when its kernel does. */
  readonly #byKernel = new WeakMap<Launchable, Variants>();
  readonly #pending = new Set<Promise<void>>();

  constructor(context: DeviceContext) {
    const { impl } = context;
    this.#context = context;
    this.target = {
      platform: context.info.platform,
      nativeImages: impl.createImage !== undefined,
      float16: impl.kernelFeatures?.float16 === true,
      fastCompile: impl.kernelFeatures?.fastCompile === true,
    };
  }

  /** Throws if the device cannot run the kernel. */
  variantsOf(kernel: Launchable): Variants {
    let variants = this.#byKernel.get(kernel);
    if (variants === undefined) {
      const refusal = this.refusalOf(kernel);
      if (refusal !== undefined) throw refusal;
      variants = new Map();
      this.#byKernel.set(kernel, variants);
    }
    return variants;
  }

  /** Why the device cannot run the kernel, if it cannot. */
  refusalOf(kernel: Launchable): HalyardError | undefined {
    const { impl, info } = this.#context;
    const cannot = `${info.name} cannot run the kernel ${JSON.stringify(kernel.name)}`;
    const platforms = kernel.nativePlatforms;
    if (platforms !== undefined && !platforms.includes(info.platform)) {
      return new HalyardError("UNSUPPORTED", `${cannot}, which has sources only for: ${platforms.join(", ")}`);
    }
    if ((platforms === undefined ? impl.compile : impl.compileNative) === undefined) {
      return new HalyardError("UNSUPPORTED", `${cannot}: its platform has no ${platforms ? "native " : ""}kernels`);
    }
    const missing = kernel.dtypes.filter((dtype) => !info.kernelDTypes.includes(dtype));
    if (missing.length > 0) {
      return new HalyardError("UNSUPPORTED", `${cannot}, which uses ${missing.join(", ")}: see info.kernelDTypes`);
    }
    const countOf = (kind: string): number => kernel.parameters.filter((parameter) => parameter.kind === kind).length;
    const [arrays, images] = [countOf("array"), countOf("image")];
    const count = this.target.nativeImages ? Math.max(arrays, images) : arrays + images;
    const { maxKernelArrays } = info.limits;
    if (count <= maxKernelArrays) return undefined;
    return new HalyardError(
      "LIMIT_EXCEEDED",
      `${cannot}: it takes ${count} arrays; maxKernelArrays is ${maxKernelArrays}`,
    );
  }

  /** Starts compiling where that is needed. A failure is not kept, as its cause may pass. */
  compilationOf(variants: Variants, program: Program): Compilation {
    const known = variants.get(program);
    if (known !== undefined) return known;
    const context = this.#context;
    const compilation: Compilation = { variants };
    variants.set(program, compilation);
    const succeed = (kernel: KernelImpl): void => {
      compilation.kernel = kernel;
      if (kernel.dispose !== undefined) context.backstop.add(variants, kernel.dispose.bind(kernel));
    };
    const fail = (thrown: unknown): void => {
      variants.delete(program);
      const what = `the kernel ${JSON.stringify(program.name)} does not compile on ${context.name}`;
      compilation.failure = toHalyardError(thrown, "COMPILE_FAILED", what);
      context.onFailure(compilation.failure);
    };
    try {
      const result = "source" in program ? context.impl.compileNative?.(program) : context.impl.compile?.(program);
      if (result instanceof Promise) this.#await(compilation, context.unlessLost(result.then(succeed)).catch(fail));
      else succeed(result as KernelImpl);
    } catch (thrown) {
      fail(thrown);
    }
    return compilation;
  }

  /** Undefined for a kernel that writes nothing, and so is never compiled. */
  async prepare(kernel: Launchable): Promise<KernelImpl | undefined> {
    const variants = this.variantsOf(kernel);
    const { program } = kernel.typicalVariant(this.target);
    if (program === undefined) return undefined;
    const compilation = this.compilationOf(variants, program);
    await compilation.pending;
    if (compilation.failure !== undefined) throw compilation.failure;
    return compilation.kernel;
  }

  /** Waits until the backend is compiling nothing. */
  async whenIdle(): Promise<void> {
    await Promise.all(this.#pending);
  }

  #await(compilation: Compilation, outcome: Promise<void>): void {
    const pending = outcome.then(() => {
      compilation.pending = undefined;
      this.#pending.delete(pending);
    });
    compilation.pending = pending;
    this.#pending.add(pending);
  }
}
