import { checkBytes, checkFlag, checkFunction, checkOptions, invalid } from "../base/checks.ts";
import { HalyardError, messageOf } from "../base/error.ts";
import type { ImageRegion } from "../base/image-format.ts";
import type { DeviceQueue } from "../runtime/device/context.ts";
import { launch } from "../runtime/launch/launch.ts";
import { hostBytes } from "../runtime/memory/host.ts";
import { copyBytes, fillBytes, readBytes, writeBytes } from "../runtime/memory/transfers.ts";
import { subView, type View } from "../runtime/memory/view.ts";
import type { Access, AccessMode } from "../runtime/ordering/work.ts";
import type { DeviceBuffer } from "./buffer.ts";
import { copyImage } from "./copy-image.ts";
import type { Device } from "./device.ts";
import { DeviceEvent } from "./event.ts";
import type { DeviceImage } from "./image.ts";
import { type Kernel, type KernelArguments, type KernelParameters, launchableOf } from "./kernel.ts";
import { promised } from "./promised.ts";
import {
  checkOnDevice,
  IMAGE,
  INSPECT,
  imageOf,
  notConstructible,
  publicClass,
  QUEUE,
  viewOf,
  type Wrapper,
} from "./unwrap.ts";

/** The default is the device's own stream. */
export interface OnStream {
  stream?: Stream;
}

/**
 * A queue of commands on one device. Commands return at once and run in the background. Their results are those of
 * running every command, on whatever stream and device, in the order in which the program issued it.
 */
export class Stream implements Disposable {
  readonly #queue: DeviceQueue;
  readonly #close: (() => void) | undefined;
  #disposed = false;

  private constructor(queue: DeviceQueue, release?: () => void) {
    if (queue?.owner === undefined) throw notConstructible("Stream", "device.createStream");
    const context = queue.owner;
    this.#queue = queue;
    this.#close = release && context.backstop.add(this, context.closeQueue.bind(context, queue, release));
  }

  /** @internal Only a device's default stream has no `release`. */
  static of(queue: DeviceQueue, release?: () => void): Stream {
    return new Stream(queue, release);
  }

  get device(): Device {
    return this.#queue.owner.device;
  }

  /** The platform's own stream or queue, where it has one. To put work on it, use `external`. */
  get native(): unknown {
    return this[QUEUE].stream.native;
  }

  /** Writes at the start of `destination`. The caller may change `data` as soon as this returns. */
  write(destination: DeviceBuffer, data: ArrayBufferView): void {
    const queue = this[QUEUE];
    const view = this.#own(destination, "destination");
    const bytes = checkBytes(data, "data");
    if (bytes.length > view.byteLength) {
      const problem = `data has ${bytes.length} bytes, but the destination has only ${view.byteLength}`;
      throw new HalyardError("OUT_OF_RANGE", problem);
    }
    writeBytes(queue, subView(view, 0, bytes.length), bytes);
  }

  /** `into` has the source's byteLength; the result is a view of it. Leave it alone until the promise settles. */
  read(source: DeviceBuffer): Promise<Uint8Array<ArrayBuffer>>;
  read(source: DeviceBuffer, into?: ArrayBufferView): Promise<Uint8Array>;
  read(source: DeviceBuffer, into?: ArrayBufferView): Promise<Uint8Array> {
    return promised(() => {
      const queue = this[QUEUE];
      const view = this.#own(source, "source");
      const bytes = into === undefined ? hostBytes(view.byteLength) : checkBytes(into, "into");
      checkSameLength("the source", view, "into", bytes);
      return readBytes(queue, view, bytes).then(() => bytes);
    });
  }

  /** Equal byteLengths, on any two devices. Overlapping ranges behave as memmove. */
  copy(source: DeviceBuffer, destination: DeviceBuffer): void {
    const queue = this[QUEUE];
    const from = viewOf(source, "source");
    const to = viewOf(destination, "destination");
    checkSameLength("the source", from, "the destination", to);
    copyBytes(queue, from, to);
  }

  /** One byte, or a pattern of 1, 2, 4 or 8 bytes that divides the destination's byteLength. */
  fill(destination: DeviceBuffer, pattern: number | ArrayBufferView): void {
    const queue = this[QUEUE];
    const view = this.#own(destination, "destination");
    if (!ArrayBuffer.isView(pattern) && (typeof pattern !== "number" || pattern !== (pattern & 0xff))) {
      throw invalid("pattern", "a byte from 0 to 255, or a typed array", pattern);
    }
    const bytes = typeof pattern === "number" ? Uint8Array.of(pattern) : checkBytes(pattern, "pattern");
    if (![1, 2, 4, 8].includes(bytes.length) || view.byteLength % bytes.length !== 0) {
      throw new HalyardError(
        "INVALID_ARGUMENT",
        `a pattern has 1, 2, 4 or 8 bytes and divides the destination's ${view.byteLength}, but this has ${bytes.length}`,
      );
    }
    fillBytes(queue, view, bytes.slice());
  }

  /**
   * Copies `region` (by default everything) between two images of one format, where it has the same place in both, or
   * between an image and a buffer that holds the region's rows, `rowPitch` bytes apart. They may be on any devices.
   */
  copyImage(
    source: DeviceImage | DeviceBuffer,
    destination: DeviceImage | DeviceBuffer,
    options?: { region?: ImageRegion; rowPitch?: number },
  ): void {
    copyImage(this[QUEUE], source, destination, checkOptions(options));
  }

  /** Runs the kernel once for each point of `grid`: 1 to 3 sizes, the last varying fastest. */
  launch<P extends KernelParameters>(kernel: Kernel<P>, grid: readonly number[], args: KernelArguments<P>): void {
    launch(this[QUEUE], launchableOf(kernel), grid, args);
  }

  /**
   * Runs `task` on the host after this stream's earlier work; its later work waits for the task.
   * So a task must not await work on this stream that was issued after it.
   */
  enqueue(task: () => void | Promise<void>): void {
    const queue = this[QUEUE];
    checkFunction(task, "task");
    queue.issue({
      accesses: [],
      async run() {
        try {
          await task();
        } catch (cause) {
          throw usersFailure("a host task", cause);
        }
      },
    });
  }

  /**
   * Foreign work in program order: `submit` gets the native stream once earlier work has been handed to it. On a
   * platform with no such stream it is called once that work has finished.
   */
  external(
    submit: (native: unknown) => void,
    uses?: { reads?: readonly (DeviceBuffer | DeviceImage)[]; writes?: readonly (DeviceBuffer | DeviceImage)[] },
  ): void {
    const queue = this[QUEUE];
    checkFunction(submit, "submit");
    const { reads = [], writes = [] } = checkOptions(uses, "uses");
    const accesses = [...this.#accesses(reads, "reads", "read"), ...this.#accesses(writes, "writes", "overwrite")];
    const { stream } = queue;
    const call = (): void => {
      try {
        submit(stream.native);
      } catch (cause) {
        throw usersFailure("external work", cause);
      }
    };
    queue.issue({
      accesses,
      isForeign: true,
      ...(stream.external ? { submit: () => stream.external?.(call) } : { run: call }),
    });
  }

  /** A new event, which completes after the work so far. Only timing events work with `elapsedSince`. */
  record(options?: { timing?: boolean }): DeviceEvent {
    return DeviceEvent.record(this[QUEUE], checkFlag(checkOptions(options).timing, "timing"));
  }

  /** Later work waits for the event, which may belong to any device. The host does not wait. */
  waitFor(event: DeviceEvent): void {
    this[QUEUE].issue({ accesses: [], after: DeviceEvent.commandOf(event) });
  }

  /** True once all queued work is done. Polling between event-loop turns is enough to get there. */
  query(): boolean {
    return this[QUEUE].poll();
  }

  /** Waits for the work so far. Rejects, once, if any of it failed. */
  synchronize(): Promise<void> {
    return promised(() => this[QUEUE].synchronize());
  }

  /** Queued work still completes. On a device's default stream it does nothing. */
  dispose(): void {
    this.#disposed = this.#close !== undefined;
    this.#close?.();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal Throws unless the stream may still be used. */
  get [QUEUE](): DeviceQueue {
    if (this.#disposed) throw new HalyardError("DISPOSED", "the stream was disposed");
    this.#queue.owner.checkOpen();
    return this.#queue;
  }

  /** @internal */
  [INSPECT](): string {
    return `Stream(${this.device.name}${this.#disposed ? ", disposed" : ""})`;
  }

  #own(buffer: unknown, name: string): View {
    return checkOnDevice(viewOf(buffer, name), this.#queue.owner, name);
  }

  #accesses(list: readonly unknown[], name: string, mode: AccessMode): Access[] {
    if (!Array.isArray(list)) throw invalid(name, "an array of buffers and images", list);
    return Array.from(list, (item, index) => {
      const label = `${name}[${index}]`;
      const view = (item as Wrapper)?.[IMAGE] === undefined ? viewOf(item, label) : imageOf(item, label).view;
      return { range: checkOnDevice(view, this.#queue.owner, label), mode };
    });
  }
}
publicClass(Stream, "Stream");

function checkSameLength(nameA: string, a: { byteLength: number }, nameB: string, b: { byteLength: number }): void {
  if (a.byteLength === b.byteLength) return;
  throw new HalyardError(
    "INVALID_ARGUMENT",
    `${nameA} has ${a.byteLength} bytes, but ${nameB} has ${b.byteLength}; subBuffer gives a part of a buffer`,
  );
}

/** Whatever a user's function throws, even a DEVICE_LOST of some other device, only fails its own command. */
function usersFailure(what: string, cause: unknown): HalyardError {
  return new HalyardError("EXECUTION_FAILED", `${what} threw: ${messageOf(cause)}`, { cause });
}
