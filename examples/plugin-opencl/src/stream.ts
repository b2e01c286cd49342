import {
  type Block,
  type BufferRows,
  type EventImpl,
  type ImageCorner,
  type Launch,
  PIXEL_LAYOUTS,
  type StreamImpl,
} from "@halyard/core/plugin";
import type { Kernel } from "./kernel.ts";
import { attempt, CL, call, callOffLoop, type FunctionName, type Handle, numberInfo } from "./library.ts";
import type { Image, Memory } from "./memory.ts";

export interface OpenClTypes {
  buffer: Memory;
  image: Image;
  event: Event;
  kernel: Kernel;
}

type ImageSide = ImageCorner<OpenClTypes> | BufferRows<OpenClTypes>;

const NON_BLOCKING = 0;

/** One reference to a cl_event. */
export class Event implements EventImpl {
  readonly native: Handle;
  /** What the driver reads until this completes. The collector does not know of its pointers. */
  readonly hostArrays: readonly Uint8Array[];

  constructor(native: Handle, hostArrays: readonly Uint8Array[] = []) {
    this.native = native;
    this.hostArrays = hostArrays;
  }

  completed(): Promise<void> {
    return callOffLoop("clWaitForEvents", 1, BigUint64Array.of(this.native));
  }

  async elapsedSince(start: Event): Promise<number | undefined> {
    const endOf = ({ native }: Event) => numberInfo("clGetEventProfilingInfo", native, CL.PROFILING_COMMAND_END);
    try {
      return Number(endOf(this) - endOf(start)) / 1e6;
    } catch {
      // An adopted queue may have no profiling, and then core uses the host's clock.
      return undefined;
    }
  }

  dispose(): void {
    attempt("clReleaseEvent", this.native);
  }
}

/** One reference to an in-order cl_command_queue. */
export class Stream implements StreamImpl<OpenClTypes> {
  readonly native: Handle;
  readonly #hostArrays: Uint8Array[] = [];

  constructor(native: Handle) {
    this.native = native;
  }

  write({ handle, byteOffset, byteLength }: Block<Memory>, data: Uint8Array, { stable }: { stable: boolean }): void {
    const source = stable ? data : new Uint8Array(data);
    this.#hostArrays.push(source);
    this.#enqueue("clEnqueueWriteBuffer", handle.native, NON_BLOCKING, byteOffset, byteLength, source);
  }

  read({ handle, byteOffset, byteLength }: Block<Memory>, into: Uint8Array): void {
    this.#enqueue("clEnqueueReadBuffer", handle.native, NON_BLOCKING, byteOffset, byteLength, into);
  }

  copy(from: Block<Memory>, to: Block<Memory>): void {
    const buffers = [from.handle.native, to.handle.native];
    this.#enqueue("clEnqueueCopyBuffer", ...buffers, from.byteOffset, to.byteOffset, to.byteLength);
  }

  fill({ handle, byteOffset, byteLength }: Block<Memory>, pattern: Uint8Array): void {
    this.#enqueue("clEnqueueFillBuffer", handle.native, pattern, pattern.length, byteOffset, byteLength);
  }

  copyImage(source: ImageSide, destination: ImageSide, { width, height }: { width: number; height: number }): void {
    const objects = [source, destination].map((side) => ("image" in side ? side.image : side.block.handle).native);
    const [corner, other] =
      "image" in source ? [source, destination] : [destination as ImageCorner<OpenClTypes>, source];
    const { image, x, y } = corner;
    if ("image" in other) {
      this.#enqueue("clEnqueueCopyImage", ...objects, [x, y, 0], [other.x, other.y, 0], [width, height, 1]);
      return;
    }
    // OpenCL takes packed rows only, so others go one at a time.
    const rows = other.rowPitch === width * PIXEL_LAYOUTS[image.description.format].bytes ? height : 1;
    for (let row = 0; row < height; row += rows) {
      const [origin, region] = [
        [x, y + row, 0],
        [width, rows, 1],
      ];
      const byteOffset = other.block.byteOffset + row * other.rowPitch;
      if (corner === source) this.#enqueue("clEnqueueCopyImageToBuffer", ...objects, origin, region, byteOffset);
      else this.#enqueue("clEnqueueCopyBufferToImage", ...objects, byteOffset, origin, region);
    }
  }

  launch(kernel: Kernel, launch: Launch<OpenClTypes>): void {
    const points = launch.grid.reduce((product, size) => product * size);
    const workItems = Math.ceil(points / kernel.groupPoints) * kernel.workGroupSize;
    kernel.bind(launch, points);
    this.#enqueue("clEnqueueNDRangeKernel", kernel.native, 1, null, [workItems], [kernel.workGroupSize]);
  }

  record(): Event {
    const event = Buffer.alloc(8);
    call("clEnqueueMarkerWithWaitList", this.native, 0, null, event);
    call("clFlush", this.native);
    return new Event(event.readBigUInt64LE(), this.#hostArrays.splice(0));
  }

  waitFor(event: Event): void {
    call("clEnqueueBarrierWithWaitList", this.native, 1, BigUint64Array.of(event.native), null);
  }

  external(submit: () => void): void {
    submit();
  }

  dispose(): void {
    attempt("clReleaseCommandQueue", this.native);
  }

  #enqueue(name: FunctionName, ...args: unknown[]): void {
    call(name, this.native, ...args, 0, null, null);
  }
}
