import { HalyardError } from "@halyard/core";
import type { ExtendedProgram, KernelImpl } from "@halyard/core/plugin";
import { type Dimensions, type Id, statusOf } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";
import type { CudaBlock } from "../memory/buffer.ts";
import { compileSource } from "./compiler.ts";
import { ParameterPacker } from "./parameters.ts";
import { printCuda } from "./print.ts";

/** All that it takes to compile and launch one function. */
export interface KernelPlan {
  readonly name: string;
  readonly source: string;
  readonly entryPoint: string;
  readonly compilerOptions: readonly string[];
  readonly parameters: ParameterPacker;
  readonly threads: Dimensions;
  readonly sharedBytes: number;
  /** How many blocks cover the grid. */
  blocks(grid: readonly number[]): Dimensions;
  /** Scalars that follow the launch's own. */
  gridScalars?(grid: readonly number[]): number[];
}

/** What `device.prepare` gives as `native` on cuda. */
export interface CudaKernelHandle {
  /** The CUfunction. */
  readonly function: bigint;
  /** The CUDA C++ that was compiled. */
  readonly source: string;
  /** The function's name in `source`. */
  readonly entryPoint: string;
}

const countPoints = (grid: readonly number[]) => grid.reduce((product, size) => product * size);

/** The plan of a kernel that was written with `kernel()`. */
export function planTraced(program: ExtendedProgram): KernelPlan {
  const { source, entryPoint, threads, blocksFor } = printCuda(program);
  const gridParameters = Array.from(
    { length: program.gridRank },
    (_, axis) => ({ kind: "scalar", type: "uint32", index: program.scalars.length + axis }) as const,
  );
  return {
    name: program.name,
    source,
    entryPoint,
    compilerOptions: [],
    parameters: new ParameterPacker([...program.arrays, ...program.scalars, ...gridParameters]),
    threads: [threads, 1, 1],
    sharedBytes: 0,
    blocks: (grid) => [blocksFor(countPoints(grid)), 1, 1],
    gridScalars: (grid) => grid.with(0, countPoints(grid)),
  };
}

/** A function that is loaded in one context. */
export class CudaKernel implements KernelImpl {
  readonly native: CudaKernelHandle;
  readonly source: string;
  /** Names a launch of it in errors. */
  readonly launching: string;
  readonly #context: Context;
  readonly #id: Id;
  readonly #plan: KernelPlan;

  private constructor(context: Context, id: Id, plan: KernelPlan) {
    this.native = { function: context.addon.handleOf(id), source: plan.source, entryPoint: plan.entryPoint };
    this.source = plan.source;
    this.launching = `launching the kernel "${plan.name}"`;
    this.#context = context;
    this.#id = id;
    this.#plan = plan;
  }

  /** Compiles and loads it, both off the event loop. */
  static async build(context: Context, plan: KernelPlan): Promise<CudaKernel> {
    const image = await compileSource(context, plan);
    let id: Id | undefined;
    try {
      id = await context.addon.loadKernel(context.id, image, plan.entryPoint);
      configure(context, id, plan);
      return new CudaKernel(context, id, plan);
    } catch (cause) {
      if (id !== undefined) context.addon.destroy(id);
      if (statusOf(cause) !== "CUDA_ERROR_NOT_FOUND") {
        throw context.explain(cause, `loading the kernel "${plan.name}"`, "COMPILE_FAILED");
      }
      const message = `the CUDA source has no kernel "${plan.entryPoint}". Declare it as extern "C" __global__`;
      throw new HalyardError("COMPILE_FAILED", message, { cause });
    }
  }

  /** On a stream, or with `addLaunch` as a node of a graph. */
  launch(
    target: Id,
    launch: { grid: readonly number[]; arrays: readonly CudaBlock[]; scalars: readonly (number | bigint)[] },
    call: "launch" | "addLaunch" = "launch",
  ): void {
    const { parameters, threads, sharedBytes, blocks, gridScalars } = this.#plan;
    const scalars = gridScalars === undefined ? launch.scalars : launch.scalars.concat(gridScalars(launch.grid));
    const packed = parameters.pack(launch.arrays, scalars);
    const [x, y, z] = blocks(launch.grid);
    this.#context.addon[call](target, this.#id, x, y, z, threads[0], threads[1], threads[2], sharedBytes, packed);
  }

  dispose(): void {
    this.#context.addon.destroy(this.#id);
  }
}

/** Refuses now, with the numbers, what the driver would refuse at a launch with a bare code, or run on wrong bytes. */
function configure({ addon, gpu }: Context, id: Id, plan: KernelPlan): void {
  const { maxThreads, staticSharedBytes, parameterBytes } = addon.describeKernel(id);
  const kernel = `the kernel "${plan.entryPoint}"`;
  if (parameterBytes !== undefined && String(parameterBytes) !== String(plan.parameters.sizes)) {
    const sizes = `takes parameters of [${parameterBytes.join(", ")}] bytes, but is given [${plan.parameters.sizes.join(", ")}]`;
    throw new HalyardError("COMPILE_FAILED", `${kernel} ${sizes}. Declare the same parameters, in the same order`);
  }
  const threads = countPoints(plan.threads);
  if (threads > maxThreads) {
    const message = `${kernel} has blocks of ${threads} threads, but runs with at most ${maxThreads} on ${gpu.name}`;
    throw new HalyardError("LIMIT_EXCEEDED", message);
  }
  const sharedBytes = staticSharedBytes + plan.sharedBytes;
  if (sharedBytes > gpu.maxSharedBytes) {
    const message = `${kernel} needs ${sharedBytes} bytes of shared memory, but ${gpu.name} has ${gpu.maxSharedBytes}`;
    throw new HalyardError("LIMIT_EXCEEDED", message);
  }
  if (plan.sharedBytes > 0) addon.allowSharedBytes(id, plan.sharedBytes);
}
