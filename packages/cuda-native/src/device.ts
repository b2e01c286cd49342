import {
  type AllocationRequest,
  type DeviceDescription,
  type DeviceImpl,
  DTYPES,
  type ExtendedProgram,
  type GraphCommand,
  type GraphImpl,
  type KernelFeatures,
  type NativeProgram,
} from "@halyard/core/plugin";
import type { Gpu, Id } from "./driver/addon.ts";
import { checkHandle, invalid } from "./driver/checks.ts";
import type { Context } from "./driver/context.ts";
import { kernelFeaturesOf } from "./kernels/dialect.ts";
import { CudaKernel, planTraced } from "./kernels/kernel.ts";
import { planNative } from "./kernels/native.ts";
import { allocate, type CudaBlock, CudaBuffer } from "./memory/buffer.ts";
import { CudaEvent } from "./streams/event.ts";
import { Fence } from "./streams/fence.ts";
import { createGraph } from "./streams/graph.ts";
import { RingMemory } from "./streams/staging.ts";
import { CudaStream, type CudaTypes } from "./streams/stream.ts";

const WIDEST_ELEMENT_BYTES = 8n;

/** What core is told of a GPU. */
export function describe(gpu: Gpu): DeviceDescription {
  return {
    description: `${gpu.name} (sm_${gpu.architecture})`,
    kind: "gpu",
    // Without concurrent access, the host faults on any managed memory while any kernel runs.
    memoryKinds: gpu.concurrentManagedAccess ? ["device", "pinned", "managed"] : ["device", "pinned"],
    kernelDTypes: DTYPES,
    limits: {
      maxBufferBytes: gpu.totalBytes,
      maxKernelArgumentBytes: gpu.totalBytes,
      // Images count too, being pitched arrays. With their sizes and strides at rank 8, this many fit in a launch's 4 KiB of parameters.
      maxKernelArrays: 32,
      // An rgba32float image of twice this side has more elements than a kernel can index.
      maxImageSide: 16384,
    },
  };
}

/** One GPU, through its primary context or the caller's. */
export class CudaDevice implements DeviceImpl<CudaTypes> {
  readonly description: DeviceDescription;
  readonly native: bigint;
  readonly kernelFeatures: KernelFeatures;
  readonly #context: Context;
  readonly #ringMemory: RingMemory;

  constructor(context: Context) {
    this.description = describe(context.gpu);
    this.native = context.handle;
    this.kernelFeatures = kernelFeaturesOf(context.gpu.architecture);
    this.#context = context;
    this.#ringMemory = new RingMemory(context);
  }

  allocate(request: AllocationRequest): CudaBuffer {
    return allocate(this.#context, request);
  }

  createStream(): CudaStream {
    const context = this.#context;
    const id = context.attempt("creating a stream", () => context.addon.createStream(context.id));
    return new CudaStream(context, id, this.#ringMemory);
  }

  compile(program: ExtendedProgram): Promise<CudaKernel> {
    return CudaKernel.build(this.#context, planTraced(program));
  }

  compileNative(program: NativeProgram): Promise<CudaKernel> {
    return CudaKernel.build(this.#context, planNative(program));
  }

  createGraph(commands: readonly GraphCommand<CudaTypes>[]): GraphImpl<CudaTypes> | undefined {
    return createGraph(this.#context, commands);
  }

  /** The driver copies between any two of its contexts, through the host where it must. */
  isPeer(other: this): boolean {
    return other instanceof CudaDevice;
  }

  wrapBuffer(native: unknown, { byteLength }: { readonly byteLength: number | undefined }): CudaBlock {
    if (byteLength === undefined) throw invalid("byteLength", "given with a device pointer", byteLength);
    // A misaligned access loses the GPU. Core refuses one by a block's offset, taking its buffer's start as aligned.
    // So the buffer starts at the aligned address before the pointer, and the block's offset holds the difference.
    const skew = checkHandle(native, "CUdeviceptr") % WIDEST_ELEMENT_BYTES;
    const id = this.#adopt(native, "CUdeviceptr", (context, address) =>
      this.#context.addon.adoptMemory(context, address - skew, Number(skew) + byteLength),
    );
    return { handle: new CudaBuffer(this.#context, id), byteOffset: Number(skew), byteLength };
  }

  wrapStream(native: unknown): CudaStream {
    const id = this.#adopt(native, "CUstream", this.#context.addon.adoptStream);
    return new CudaStream(this.#context, id, this.#ringMemory);
  }

  wrapEvent(native: unknown): CudaEvent {
    const id = this.#adopt(native, "CUevent", this.#context.addon.adoptEvent);
    return new CudaEvent().attach(new Fence(this.#context, id));
  }

  close(): Promise<void> {
    this.#ringMemory.free();
    return this.#context.close();
  }

  #adopt(native: unknown, type: string, adopt: (context: Id, handle: bigint) => Id): Id {
    const handle = checkHandle(native, type);
    const doing = `adopting the ${type} 0x${handle.toString(16)}`;
    return this.#context.attempt(doing, () => adopt(this.#context.id, handle), "INVALID_ARGUMENT");
  }
}
