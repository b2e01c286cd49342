import { availableParallelism } from "node:os";
import type { Trial } from "../harness/suite.ts";
import { peerVersion, requirePeer } from "./install.ts";
import { GPU_JS } from "./names.ts";

/** `this` in a kernel's function. */
export interface GpuThread<Constant extends string = never> {
  readonly thread: Record<"x" | "y" | "z", number>;
  readonly constants: Record<Constant, number>;
}

/** An argument, as a kernel's function sees it. */
export type GpuArray = ArrayLike<number>;

/** Rows of rows, as deep as the output has dimensions. */
type Output = Float32Array | Output[];

interface GpuKernel {
  (...args: unknown[]): Output | Promise<Output>;
  readonly kernel: { readonly fallbackReason?: string };
}

interface Settings {
  readonly output: number[];
  readonly constants?: Record<string, number>;
  /** Threads need it. Default: true. */
  readonly asyncMode?: boolean;
}

type Body = (this: never, ...args: never[]) => number;
type Compile = (body: Body, settings: Settings) => GpuKernel;

/**
 * A contender in "webasm" mode. gpu.js compiles `body` from its text, and keeps nothing resident: each call copies
 * its arguments in and its result out. `setUp` gives the work of one run, which is handed the result of the run before.
 */
export function gpuJs(
  body: Body,
  settings: Settings,
  setUp: (kernel: GpuKernel, compile: Compile) => (previous?: Output) => Output | Promise<Output>,
) {
  return (): Trial => {
    type Library = { GPU: new (options: object) => { createKernel(body: unknown, settings: object): GpuKernel } };
    const { GPU } = requirePeer<Library>("gpu.js");
    const threads = settings.asyncMode === false ? 1 : availableParallelism();
    const gpu = new GPU({ mode: "webasm" });
    const compile: Compile = (source, own) => gpu.createKernel(source, { asyncMode: true, poolSize: threads, ...own });
    const kernel = compile(body, settings);
    const work = setUp(kernel, compile);
    let latest: Output;
    return {
      threads,
      note: `${GPU_JS} ${peerVersion("gpu.js")}`,
      async run() {
        latest = await work(latest);
      },
      result() {
        const { fallbackReason } = kernel.kernel;
        if (fallbackReason) throw new Error(`gpu.js fell back to JavaScript: ${fallbackReason}`);
        return flat(latest);
      },
    };
  };
}

const flat = (output: Output): Float32Array | number[] =>
  Array.isArray(output) ? output.flatMap((row) => Array.from(flat(row))) : output;
