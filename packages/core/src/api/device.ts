import { checkFunction, checkSize } from "../base/checks.ts";
import type { HalyardError } from "../base/error.ts";
import type { ImageDescription } from "../base/image-format.ts";
import { knownOptions } from "../base/slips.ts";
import type { Allocator } from "../contract/memory.ts";
import { adopted, adoptedBlock } from "../runtime/device/adopt.ts";
import { DeviceContext, type OpenedDevice } from "../runtime/device/context.ts";
import type { DeviceInfo } from "../runtime/device/info.ts";
import { allocateImage, wrapImage } from "../runtime/image/create.ts";
import type { MemoryStats } from "../runtime/memory/device-memory.ts";
import { own } from "../runtime/memory/owners.ts";
import { profile } from "../runtime/profiling/profile.ts";
import type { Profile } from "../runtime/profiling/report.ts";
import { ALLOCATE_OPTIONS, type AllocateOptions, allocateOwned } from "./allocate.ts";
import { DeviceBuffer } from "./buffer.ts";
import { DeviceEvent } from "./event.ts";
import { type Explanation, explain } from "./explain.ts";
import { DeviceImage } from "./image.ts";
import { definitionOf, type Kernel, type KernelArguments, type KernelParameters } from "./kernel.ts";
import { promised } from "./promised.ts";
import { Stream } from "./stream.ts";
import { CONTEXT, INSPECT, notConstructible, publicClass } from "./unwrap.ts";
import { releaseOf, type WrapOptions } from "./wrap.ts";

/** An allocation that has not been disposed, from `device.liveAllocations()`. */
export interface LiveAllocation {
  /** Its size. */
  byteLength: number;
  /** The `label` that it was allocated with. */
  label?: string;
  /** Where it was allocated, if the device has the option `trackLeaks`. */
  stack?: string;
}

/** An open device, from `openDevice`. It owns every buffer, tensor, image, stream and event that is made from it. */
export class Device implements AsyncDisposable {
  readonly #context: DeviceContext;
  readonly #stream: Stream;

  private constructor(opened: OpenedDevice) {
    if (opened?.impl === undefined) throw notConstructible("Device", "openDevice");
    this.#context = new DeviceContext(this, opened);
    this.#stream = Stream.of(this.#context.queue);
  }

  /** @internal */
  static of(opened: OpenedDevice): Device {
    return new Device(opened);
  }

  /** The platform and the index, such as "cpu:0". */
  get name(): string {
    return this.#context.name;
  }

  /** What the device is and what it can do: its kind, memory kinds, kernel dtypes and limits. */
  get info(): DeviceInfo {
    return this.#context.info;
  }

  /** The default stream. It lasts as long as the device. */
  get stream(): Stream {
    return this.#stream;
  }

  /** The allocator of "device" memory. Build another on it, and pass that to `allocate` for single buffers. */
  get allocator(): Allocator {
    return this.#context.memory.allocator;
  }

  /** The platform's own object, such as a GPUDevice. */
  get native(): unknown {
    return this.#context.impl.native;
  }

  /** Resolves with the error if the device is ever lost. `close()` does not resolve it. */
  get lost(): Promise<HalyardError> {
    return this.#context.lost;
  }

  /** Allocates a buffer, which the caller must dispose. Its contents are unspecified. */
  allocate(byteLength: number, options?: AllocateOptions): DeviceBuffer {
    const view = allocateOwned(
      this.#context,
      checkSize(byteLength, "byteLength"),
      knownOptions(options, ALLOCATE_OPTIONS, "device.allocate()", this.#context),
      this.allocate,
    );
    return DeviceBuffer.of(view, view.lease);
  }

  /** Allocates an image, which the caller must dispose. Its contents are unspecified. */
  createImage(description: ImageDescription): DeviceImage {
    const image = allocateImage(this.#context, description, this.createImage);
    return DeviceImage.of(image, image.view.lease);
  }

  /** Makes another stream, whose work can overlap that of the others. */
  createStream(): Stream {
    const context = this.#context;
    context.checkOpen();
    return Stream.of(context.openQueue(context.newStream()), () => {});
  }

  /**
   * Borrows memory that other code allocated. `native` is a typed array or a DataView on cpu and cpu-native, and a
   * GPUBuffer on webgpu. On cuda it is a device pointer (a bigint), and needs the option `byteLength`.
   */
  wrapBuffer(native: unknown, options?: WrapOptions & { byteLength?: number }): DeviceBuffer {
    const context = this.#context;
    const release = releaseOf(context, options, ["release", "byteLength"]);
    const view = own(context.memory.adopt(adoptedBlock(context, native, options?.byteLength), release));
    return DeviceBuffer.of(view, view.lease);
  }

  /**
   * Borrows an image that other code made. `native` is of the kind that `image.native` gives: a texture, or a
   * `PitchedImage` on a platform that has no image objects.
   */
  wrapImage(native: unknown, options?: WrapOptions): DeviceImage {
    const image = wrapImage(this.#context, native, releaseOf(this.#context, options));
    return DeviceImage.of(image, image.view.lease);
  }

  /** Borrows a stream that other code made, such as a CUstream. UNSUPPORTED on a platform that has none. */
  wrapStream(native: unknown, options?: WrapOptions): Stream {
    const context = this.#context;
    const release = releaseOf(context, options);
    return Stream.of(context.openQueue(adopted(context, "stream", () => context.impl.wrapStream?.(native))), release);
  }

  /** Borrows an event that other code has already recorded, such as a CUevent, so that streams can wait for it. */
  wrapEvent(native: unknown, options?: WrapOptions): DeviceEvent {
    const context = this.#context;
    const release = releaseOf(context, options);
    return DeviceEvent.wrap(
      context,
      adopted(context, "event", () => context.impl.wrapEvent?.(native)),
      release,
    );
  }

  /**
   * Compiles a kernel ahead of its first launch, for large, contiguous arguments. Gives the platform's own compiled
   * form as `native`. Rejects with COMPILE_FAILED if the backend's compiler refuses the kernel.
   */
  prepare(kernel: Kernel<KernelParameters>): Promise<{ native: unknown }> {
    return promised(() => {
      const { kernels } = this.#context;
      this.#context.checkOpen();
      const { instruments, launchable: plain } = definitionOf(kernel);
      const launchable = instruments?.printing?.kernel ?? plain;
      const prepare = async () => {
        kernels.entryOf(launchable);
        const compilation = await kernels.compiled(launchable, launchable.typicalVariant(kernels.target));
        return { native: compilation.kernels[0]?.native };
      };
      return prepare();
    });
  }

  /** Takes the arguments of `stream.launch`, and says how that launch would run. It compiles, but runs nothing. */
  explain<P extends KernelParameters>(
    kernel: Kernel<P>,
    grid: readonly number[],
    args: KernelArguments<P>,
  ): Promise<Explanation> {
    return promised(() => {
      this.#context.checkOpen();
      return explain(this.#context, definitionOf(kernel), grid, args);
    });
  }

  /**
   * Times every command that is issued to this device while `work` runs, and waits for those commands. A device takes
   * one profile at a time.
   */
  async profile(work: () => void | Promise<void>): Promise<Profile> {
    this.#context.checkOpen();
    return profile(this.#context, checkFunction(work, "work"));
  }

  /** Waits for the work so far on every stream. Rejects if any of it failed, on a disposed stream too. */
  synchronize(): Promise<void> {
    return promised(() => {
      this.#context.checkOpen();
      return this.#context.synchronize();
    });
  }

  /** How much memory is in use now, and how much is held from the backend. */
  memoryStats(): MemoryStats {
    return this.#context.memory.stats();
  }

  /** Lists the allocations that have not been disposed. Open the device with `trackLeaks` to get their stacks. */
  liveAllocations(): LiveAllocation[] {
    return this.#context.memory.live().map(({ byteLength, label, stack }) => ({
      byteLength,
      ...(label !== undefined && { label }),
      ...(stack !== undefined && { stack }),
    }));
  }

  /** Hands idle cached memory back to the backend. */
  trim(): void {
    this.#context.checkOpen();
    this.#context.poll();
    this.#context.memory.trim();
  }

  /** Finishes queued work, then frees everything. Never rejects; calling it again is harmless. */
  close(): Promise<void> {
    return this.#context.close();
  }

  /** Calls `close()`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  get [CONTEXT](): DeviceContext {
    return this.#context;
  }

  /** @internal */
  [INSPECT](): string {
    return `Device(${this.name}, ${this.info.description})`;
  }
}
publicClass(Device, "Device");
