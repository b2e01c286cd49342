import { HalyardError, type ImageDescription } from "@halyard/core";
import type {
  AllocationRequest,
  Block,
  DeviceDescription,
  DeviceImpl,
  ExtendedProgram,
  GraphCommand,
  KernelFeatures,
  NativeProgram,
} from "@halyard/core/plugin";
import { describe } from "./description.ts";
import { borrowEvent, type WebGpuEvent } from "./event.ts";
import { WebGpuGraph } from "./graph/graph.ts";
import { type HasLanguageFeature, kernelFeaturesOf } from "./kernel/features.ts";
import { WebGpuKernel } from "./kernel/kernel.ts";
import { nativeShader } from "./kernel/native.ts";
import { tracedShader } from "./kernel/traced.ts";
import { borrowBuffer, createBuffer, WebGpuBuffer } from "./memory/buffer.ts";
import { borrowTexture, createTexture, WebGpuImage } from "./memory/image.ts";
import { Clock } from "./queue/clock.ts";
import { Queue } from "./queue/queue.ts";
import { WebGpuTimer } from "./queue/timer.ts";
import { compilePipeline } from "./shader/pipeline.ts";
import { WebGpuStream, type WebGpuTypes } from "./stream.ts";

type LossListener = (info: GPUDeviceLostInfo) => void;

/**
 * A promise keeps its callbacks alive, and an adopted GPUDevice's `lost` outlives our device. So the callback holds only
 * this cell, which `close` empties.
 */
function watchLoss(device: GPUDevice, listener: LossListener): { listener: LossListener | undefined } {
  const watch = { listener };
  device.lost.then(tell.bind(watch));
  return watch;
}

function tell(this: { listener: LossListener | undefined }, info: GPUDeviceLostInfo): void {
  this.listener?.(info);
}

interface DeviceSetting {
  readonly owned: boolean;
  readonly bufferUsage: GPUBufferUsageFlags;
  readonly hasLanguageFeature: HasLanguageFeature;
  onLost(error: HalyardError): void;
}

/** One GPUDevice: Halyard's own, or the caller's. */
export class WebGpuDevice implements DeviceImpl<WebGpuTypes> {
  readonly native: GPUDevice;
  readonly description: DeviceDescription;
  readonly kernelFeatures: KernelFeatures;
  readonly #owned: boolean;
  readonly #bufferUsage: GPUBufferUsageFlags;
  readonly #queue: Queue;
  readonly #clock: Clock | undefined;
  readonly #stream: WebGpuStream;
  readonly #lossWatch: { listener: LossListener | undefined };
  readonly #onRelease = () => this.#queue.encoder.bindGroups.clear();
  readonly #onFree = () => {
    this.#onRelease();
    this.#queue.reclaim();
  };

  constructor(native: GPUDevice, { owned, bufferUsage, onLost, hasLanguageFeature }: DeviceSetting) {
    this.native = native;
    this.description = describe(native.adapterInfo, native.limits);
    this.kernelFeatures = kernelFeaturesOf(native, hasLanguageFeature);
    this.#owned = owned;
    this.#bufferUsage = bufferUsage;
    this.#queue = new Queue(native);
    this.#clock = native.features.has("timestamp-query") ? new Clock(this.#queue) : undefined;
    this.#stream = new WebGpuStream(native.queue, this.#queue, this.#clock);
    this.#lossWatch = watchLoss(native, ({ reason, message }) => {
      const error = new HalyardError(
        "DEVICE_LOST",
        `the GPUDevice was lost (${reason}), so open a new device: ${message}`,
      );
      this.#queue.lose(error);
      onLost(error);
    });
  }

  allocate({ byteLength }: AllocationRequest): WebGpuBuffer {
    return new WebGpuBuffer(createBuffer(this.native, byteLength, this.#bufferUsage), this.#onFree);
  }

  createImage(description: ImageDescription): WebGpuImage {
    return new WebGpuImage(createTexture(this.native, description), this.#onFree);
  }

  createStream(): WebGpuStream {
    return this.#stream;
  }

  async compile(program: ExtendedProgram): Promise<WebGpuKernel> {
    const shader = tracedShader(program);
    return new WebGpuKernel(program, shader, await compilePipeline(this.native, shader), "traced");
  }

  async compileNative(program: NativeProgram): Promise<WebGpuKernel> {
    const shader = nativeShader(program);
    return new WebGpuKernel(program, shader, await compilePipeline(this.native, shader), "native");
  }

  createGraph(commands: readonly GraphCommand<WebGpuTypes>[]): WebGpuGraph {
    return new WebGpuGraph(this.#queue, commands);
  }

  createTimer(): WebGpuTimer | undefined {
    return this.#clock && new WebGpuTimer(this.#queue);
  }

  wrapBuffer(native: unknown, options: { byteLength: number | undefined }): Block<WebGpuBuffer> {
    const { resource, byteLength } = borrowBuffer(native, options.byteLength);
    return { handle: new WebGpuBuffer(resource, this.#onRelease), byteOffset: 0, byteLength };
  }

  wrapImage(native: unknown): WebGpuImage {
    return new WebGpuImage(borrowTexture(native), this.#onRelease);
  }

  wrapStream(native: unknown): WebGpuStream {
    if (native === this.#stream.native) return this.#stream;
    throw new HalyardError("INVALID_ARGUMENT", "on webgpu, wrapStream takes only the device's one GPUQueue");
  }

  wrapEvent(native: unknown): WebGpuEvent {
    return borrowEvent(native, this.#stream.native);
  }

  async close(): Promise<void> {
    this.#lossWatch.listener = undefined;
    await this.#queue.flush();
    this.#queue.release();
    this.#clock?.release();
    if (!this.#owned) return;
    // Dawn's `destroy` blocks while the queue is busy, as it may be with what the caller submitted.
    await this.native.queue.onSubmittedWorkDone().catch(() => {});
    this.native.destroy();
  }
}
