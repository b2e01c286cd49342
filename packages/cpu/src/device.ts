import { HalyardError } from "@halyard/core";
import type {
  AllocationRequest,
  DeviceDescription,
  DeviceImpl,
  ExtendedProgram,
  GraphCommand,
  GraphImpl,
  KernelFeatures,
  KernelSignature,
  NativeProgram,
} from "@halyard/core/plugin";
import { kernelFeatures } from "./compiler/compile.ts";
import type { Host } from "./host/host.ts";
import { type CpuBlock, HeapBuffer, WrappedBuffer } from "./memory/buffers.ts";
import { DeviceMemory } from "./memory/device-memory.ts";
import { Pool } from "./pool/pool.ts";
import { kernelRoutines, scriptRoutines, transferRoutine } from "./routines/build.ts";
import type { KernelRoutines } from "./routines/routine.ts";
import { createGraph } from "./stream/graph.ts";
import { Snapshots } from "./stream/snapshots.ts";
import { type CpuKernel, CpuStream, type CpuTypes, type StreamContext } from "./stream/stream.ts";
import { CpuTimer } from "./stream/timer.ts";

/** One memory, and one pool of threads that work on it. */
export class CpuDevice implements DeviceImpl<CpuTypes> {
  readonly description: DeviceDescription;
  readonly kernelFeatures: KernelFeatures;
  readonly #context: StreamContext;

  constructor(
    host: Host,
    describe: (heapBytes: number) => DeviceDescription,
    threads: number,
    onLost: (error: HalyardError) => void,
  ) {
    const memory = new DeviceMemory(host);
    const pool = new Pool(host, memory, threads, onLost);
    this.description = describe(memory.heapBytes);
    this.kernelFeatures = kernelFeatures(pool.concurrency);
    this.#context = {
      host,
      memory,
      pool,
      snapshots: new Snapshots(memory),
      copy: transferRoutine("copy", memory),
      fill: transferRoutine("fill", memory),
    };
  }

  /** Undefined once the device is closed. */
  get native(): WebAssembly.Memory | undefined {
    return this.#context.memory.wasm;
  }

  allocate({ byteLength, alignment }: AllocationRequest): HeapBuffer {
    return new HeapBuffer(this.#context.memory, byteLength, alignment);
  }

  wrapBuffer(native: unknown, options: { readonly byteLength: number | undefined }): CpuBlock {
    if (!ArrayBuffer.isView(native)) throw new TypeError("cpu wraps only a typed array or a DataView");
    const bytes = new Uint8Array(native.buffer, native.byteOffset, native.byteLength);
    const byteLength = options.byteLength ?? bytes.length;
    if (byteLength > bytes.length) {
      throw new HalyardError("OUT_OF_RANGE", `byteLength is ${byteLength}, but the array has ${bytes.length} bytes`);
    }
    return { handle: new WrappedBuffer(bytes), byteOffset: 0, byteLength };
  }

  createStream(): CpuStream {
    return new CpuStream(this.#context);
  }

  compile(program: ExtendedProgram): CpuKernel | Promise<CpuKernel> {
    const routines = kernelRoutines(program, this.#context.memory, this.#context.host);
    return routines instanceof Promise
      ? routines.then((built) => this.#kernel(program, built))
      : this.#kernel(program, routines);
  }

  compileNative(program: NativeProgram): CpuKernel {
    return this.#kernel(program, scriptRoutines(program, this.#context.memory));
  }

  createGraph(commands: readonly GraphCommand<CpuTypes>[]): GraphImpl<CpuTypes> | undefined {
    return createGraph(this.#context, commands);
  }

  createTimer(): CpuTimer {
    return new CpuTimer();
  }

  async close(): Promise<void> {
    await this.#context.pool.stop();
    this.#context.memory.release();
  }

  #kernel({ arrays }: KernelSignature, { built, native, routineFor }: KernelRoutines): CpuKernel {
    return {
      routineFor,
      writable: arrays.map((array) => array.writable),
      native,
      dispose: () => {
        for (const routine of built) this.#context.pool.forget(routine);
      },
    };
  }
}
