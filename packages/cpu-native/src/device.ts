import { HalyardError } from "@halyard/core";
import type {
  AllocationRequest,
  DeviceDescription,
  DeviceImpl,
  ExtendedProgram,
  GraphCommand,
  GraphImpl,
  KernelFeatures,
  NativeProgram,
} from "@halyard/core/plugin";
import type { Phases } from "@halyard/vectoriser";
import type { CKernel } from "./compiler/c-kernel.ts";
import { kernelFeatures, printKernel } from "./compiler/compile.ts";
import { printHandWritten } from "./compiler/hand-written.ts";
import { type NativeBlock, OwnBuffer, wrap } from "./runtime/buffers.ts";
import { createGraph } from "./runtime/graph.ts";
import { NativeKernel } from "./runtime/kernel.ts";
import { Pool } from "./runtime/pool.ts";
import { NativeStream, type NativeTypes } from "./runtime/stream.ts";
import { NativeTimer } from "./runtime/timer.ts";
import { loadKernel } from "./toolchain/build.ts";
import type { Toolchain } from "./toolchain/toolchain.ts";

/** The longest that printing a kernel holds up the event loop. */
const SLICE_MILLISECONDS = 8;
const { setImmediate } = globalThis;

async function inSlices<T>(phases: Phases<T>): Promise<T> {
  for (let deadline = performance.now() + SLICE_MILLISECONDS; ; ) {
    const { done, value } = phases.next();
    if (done) return value;
    if (performance.now() < deadline) continue;
    await new Promise((resolve) => setImmediate(resolve));
    deadline = performance.now() + SLICE_MILLISECONDS;
  }
}

/** The process's memory, and a pool of native threads that work on it. */
export class NativeDevice implements DeviceImpl<NativeTypes> {
  readonly description: DeviceDescription;
  readonly kernelFeatures: KernelFeatures;
  readonly #toolchain: Toolchain;
  readonly #pool: Pool;
  #allocatedBytes = 0;

  constructor(toolchain: Toolchain, description: DeviceDescription, threads: number) {
    this.description = description;
    this.kernelFeatures = kernelFeatures(toolchain.instructionSet, toolchain.cacheBytes, threads);
    this.#toolchain = toolchain;
    this.#pool = new Pool(toolchain.addon, threads);
  }

  allocate({ byteLength, alignment }: AllocationRequest): OwnBuffer {
    // The system promises more than it has, and kills the process that comes to use it.
    const { maxBufferBytes } = this.description.limits;
    if (this.#allocatedBytes + byteLength > maxBufferBytes) {
      const message = `${byteLength} more bytes would be past the ${maxBufferBytes} that this process can have`;
      throw new HalyardError("OUT_OF_MEMORY", message);
    }
    const buffer = new OwnBuffer(this.#pool.addon, byteLength, alignment, () => {
      this.#allocatedBytes -= byteLength;
    });
    this.#allocatedBytes += byteLength;
    return buffer;
  }

  wrapBuffer(native: unknown, { byteLength }: { readonly byteLength: number | undefined }): NativeBlock {
    if (!ArrayBuffer.isView(native)) throw new TypeError("cpu-native wraps only a typed array or a DataView");
    if (byteLength !== undefined && byteLength > native.byteLength) {
      throw new HalyardError(
        "OUT_OF_RANGE",
        `byteLength is ${byteLength}, but the array has ${native.byteLength} bytes`,
      );
    }
    const bytes = new Uint8Array(native.buffer, native.byteOffset, native.byteLength);
    return wrap(this.#pool.addon, bytes, byteLength ?? bytes.length);
  }

  createStream(): NativeStream {
    return new NativeStream(this.#pool);
  }

  async compile(program: ExtendedProgram): Promise<NativeKernel> {
    return this.#load(await inSlices(printKernel(program, this.#toolchain.instructionSet)));
  }

  compileNative(program: NativeProgram): Promise<NativeKernel> {
    return this.#load(printHandWritten(program));
  }

  createGraph(commands: readonly GraphCommand<NativeTypes>[]): GraphImpl<NativeTypes> | undefined {
    return createGraph(this.#pool, commands);
  }

  createTimer(): NativeTimer {
    return new NativeTimer(this.#pool);
  }

  close(): void {
    this.#pool.addon.destroy(this.#pool.id);
  }

  async #load(code: CKernel): Promise<NativeKernel> {
    return new NativeKernel(this.#pool, await loadKernel(this.#toolchain, code), code);
  }
}
