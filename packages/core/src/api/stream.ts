import { checkBytes, checkFlag, checkFunction, checkOptions, invalid } from "../base/checks.ts";
import { HalyardError, messageOf } from "../base/error.ts";
import type { ImageRegion } from "../base/image-format.ts";
import { isDense } from "../base/layout.ts";
import { knownOptions } from "../base/slips.ts";
import type { DeviceQueue } from "../runtime/device/context.ts";
import { hostBytes } from "../runtime/memory/host.ts";
import { copyBytes, fillBytes, readBytes, writeBytes } from "../runtime/memory/transfers.ts";
import { subView, type View } from "../runtime/memory/view.ts";
import { type Access, marker } from "../runtime/ordering/work.ts";
import type { DeviceBuffer } from "./buffer.ts";
import { copyImage } from "./copy-image.ts";
import type { Device } from "./device.ts";
import { DeviceEvent } from "./event.ts";
import { CommandGraph } from "./graph.ts";
import type { DeviceImage } from "./image.ts";
import { definitionOf, type Kernel, type KernelArguments, type KernelParameters } from "./kernel.ts";
import { launch } from "./launch.ts";
import { promised } from "./promised.ts";
import type { Tensor } from "./tensor.ts";
import {
  checkOnDevice,
  deviceOf,
  IMAGE,
  INSPECT,
  imageOf,
  notConstructible,
  publicClass,
  QUEUE,
  TENSOR,
  tensorOf,
  viewOf,
  type Wrapper,
} from "./unwrap.ts";

/** The option that chooses a stream. */
export interface OnStream {
  /** The stream to issue the work to. The default is `device.stream`. */
  stream?: Stream;
}

/** What a host task or foreign work reads and writes. */
export interface Uses {
  /** The memory that it reads. It runs after earlier writes to that memory, on any stream. */
  reads?: readonly (DeviceBuffer | DeviceImage | Tensor)[];
  /** The memory that it writes. It runs after every earlier use of that memory, on any stream. */
  writes?: readonly (DeviceBuffer | DeviceImage | Tensor)[];
}

const FOR_A_PART = "for a part of a buffer, pass buffer.subBuffer(byteOffset, byteLength)";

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
    this.#close = release && context.finalizers.add(this, context.closeQueue.bind(context, queue, release));
  }

  /** @internal Only a device's default stream has no `release`. */
  static of(queue: DeviceQueue, release?: () => void): Stream {
    return new Stream(queue, release);
  }

  /** The device that runs its commands. */
  get device(): Device {
    return deviceOf(this.#queue.owner);
  }

  /** The platform's own stream or queue, where it has one. To put work on it, use `external`. */
  get native(): unknown {
    return this[QUEUE].stream.native;
  }

  /** Copies `data` to the start of `destination`. The caller may change `data` as soon as this returns. */
  write(destination: DeviceBuffer, data: ArrayBufferView): void;
  write(destination: DeviceBuffer, data: ArrayBufferView, surplus?: unknown): void {
    const queue = this[QUEUE];
    if (surplus !== undefined) this.#reportSurplus("write(destination, data)", FOR_A_PART);
    const view = this.#own(destination, "destination");
    const bytes = checkBytes(data, "data");
    if (bytes.length > view.byteLength) {
      const problem = `data has ${bytes.length} bytes, but the destination has only ${view.byteLength}`;
      throw new HalyardError("OUT_OF_RANGE", problem);
    }
    writeBytes(queue, subView(view, 0, bytes.length), bytes);
  }

  /**
   * Resolves with the bytes of `source`, after earlier work on them. If `into` is given, it must have the source's
   * byteLength, and the result is a view of it. Leave `into` alone until the promise settles.
   */
  read(source: DeviceBuffer): Promise<Uint8Array<ArrayBuffer>>;
  read(source: DeviceBuffer, into?: ArrayBufferView): Promise<Uint8Array>;
  read(source: DeviceBuffer, into?: ArrayBufferView, surplus?: unknown): Promise<Uint8Array> {
    return promised(() => {
      const queue = this[QUEUE];
      if (surplus !== undefined) this.#reportSurplus("read(source, into)", FOR_A_PART);
      const view = this.#own(source, "source");
      const bytes = into === undefined ? hostBytes(view.byteLength) : checkBytes(into, "into");
      checkSameLength("the source", view, "into", bytes);
      return readBytes(queue, view, bytes).then(() => bytes);
    });
  }

  /** Copies between two buffers of equal byteLength, on any two devices. Overlapping ranges behave as memmove. */
  copy(source: DeviceBuffer, destination: DeviceBuffer): void;
  copy(source: DeviceBuffer, destination: DeviceBuffer, surplus?: unknown): void {
    const queue = this[QUEUE];
    if (surplus !== undefined) this.#reportSurplus("copy(source, destination)", FOR_A_PART);
    const from = viewOf(source, "source");
    const to = viewOf(destination, "destination");
    checkSameLength("the source", from, "the destination", to);
    copyBytes(queue, from, to);
  }

  /** Repeats one byte over a buffer, or a pattern of 1, 2, 4 or 8 bytes whose length divides the buffer's. */
  fill(destination: DeviceBuffer, pattern: number | ArrayBufferView): void;
  fill(destination: DeviceBuffer, pattern: number | ArrayBufferView, surplus?: unknown): void {
    const queue = this[QUEUE];
    if (surplus !== undefined) this.#reportSurplus("fill(destination, pattern)", FOR_A_PART);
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
    copyImage(
      this[QUEUE],
      source,
      destination,
      knownOptions(options, ["region", "rowPitch"], "stream.copyImage()", this.#queue.owner),
    );
  }

  /**
   * Queues a kernel to run once for each point of `grid`, and returns at once. The grid has 1 to 3 sizes, or as many as
   * the kernel's `gridRank`, and the last varies fastest. `args` has an entry for each of the kernel's parameters.
   */
  launch<P extends KernelParameters>(kernel: Kernel<P>, grid: readonly number[], args: KernelArguments<P>): void;
  launch(kernel: unknown, grid: readonly number[], args: unknown, surplus?: unknown): void {
    if (surplus !== undefined)
      this.#reportSurplus("launch(kernel, grid, args)", "all of a kernel's arguments go in args");
    launch(this[QUEUE], definitionOf(kernel), grid, args);
  }

  /**
   * Runs `task` on the host after this stream's earlier work; its later work waits for the task. With `uses`, the task
   * is also ordered against every other stream's work on that memory. It must not await work that waits for it.
   */
  enqueue(task: () => void | Promise<void>, uses?: Uses): void {
    const queue = this[QUEUE];
    const run = shielded(checkFunction(task, "task"));
    queue.issue({
      kind: "host",
      label: "a host task",
      accesses: this.#accessesOf(uses, "stream.enqueue()"),
      run,
      isUsers: true,
    });
  }

  /**
   * Foreign work in program order: `submit` gets the native stream once earlier work has been handed to it. On a
   * platform with no such stream it is called once that work has finished. If it gives a promise, later work waits for
   * that, so it must not await such work.
   */
  external(submit: (native: unknown) => unknown, uses?: Uses): void {
    const queue = this[QUEUE];
    const call = shielded(checkFunction(submit, "submit"));
    queue.issue({
      kind: "external",
      label: "external work",
      accesses: this.#accessesOf(uses, "stream.external()"),
      submit: call,
    });
  }

  /**
   * Records the launches, copies and fills that `record` issues to this stream, and runs none of them. Any other
   * command inside it is INVALID_ARGUMENT. Grids and scalars are fixed, so what changes between replays lives in a tensor.
   */
  capture(record: () => void): CommandGraph;
  capture(record: () => void, surplus?: unknown): CommandGraph {
    if (surplus !== undefined) this.#reportSurplus("capture(record)", "record gets no arguments");
    return CommandGraph.capture(this[QUEUE], record);
  }

  /** Issues a graph's commands to this stream. They work on what their arguments hold at this point in the program. */
  replay(graph: CommandGraph): void;
  replay(graph: CommandGraph, surplus?: unknown): void {
    if (surplus !== undefined)
      this.#reportSurplus("replay(graph)", "write what changes into a tensor that the graph uses");
    CommandGraph.replay(this[QUEUE], graph);
  }

  /** Gives a new event, which completes after the work so far. `elapsedSince` needs events with `timing`. */
  record(options?: { timing?: boolean }): DeviceEvent {
    return DeviceEvent.record(
      this[QUEUE],
      checkFlag(knownOptions(options, ["timing"], "stream.record()", this.#queue.owner).timing, "timing"),
    );
  }

  /** Later work waits for the event, which may belong to any device. The host does not wait. */
  waitFor(event: DeviceEvent): void {
    this[QUEUE].issue(marker(DeviceEvent.commandOf(event)));
  }

  /** True once all queued work is done. Polling between event-loop turns is enough to get there. */
  query(): boolean {
    return this[QUEUE].poll();
  }

  /** Waits for the work so far. Rejects, once, if any of it failed. */
  synchronize(): Promise<void> {
    return promised(() => this[QUEUE].synchronize());
  }

  /** Releases the stream. Its queued work still completes. On a device's default stream this does nothing. */
  dispose(): void {
    this.#disposed = this.#close !== undefined;
    this.#close?.();
  }

  /** Calls `dispose()`, for `using`. */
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

  #reportSurplus(signature: string, advice: string): void {
    this.#queue.owner.onSlip(`stream.${signature} takes no more arguments, and ignores the rest; ${advice}`);
  }

  #accessesOf(uses: Uses | undefined, method: string): Access[] {
    const { owner } = this.#queue;
    const { reads = [], writes = [] } = knownOptions(checkOptions(uses, "uses"), ["reads", "writes"], method, owner);
    const accessesIn = (list: readonly unknown[], name: string, isWritten: boolean): Access[] => {
      if (!Array.isArray(list)) throw invalid(name, "an array of buffers, images and tensors", list);
      return Array.from(list, (item, index) => {
        const label = `${name}[${index}]`;
        const tensor = (item as Wrapper)?.[TENSOR] && tensorOf(item, label);
        const view = tensor?.view ?? ((item as Wrapper)?.[IMAGE] ? imageOf(item, label).view : viewOf(item, label));
        // The gaps of a strided tensor belong to other views.
        const written = tensor === undefined || isDense(tensor) ? "overwrite" : "write";
        return { range: checkOnDevice(view, owner, label), mode: isWritten ? written : "read" };
      });
    };
    return [...accessesIn(reads, "reads", false), ...accessesIn(writes, "writes", true)];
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

/** Whatever a user's function throws or rejects with, even a DEVICE_LOST of some other device, only fails its own command. */
function shielded<A extends unknown[]>(call: (...args: A) => unknown): (...args: A) => Promise<unknown> | undefined {
  const fail = (cause: unknown): never => {
    throw new HalyardError("EXECUTION_FAILED", `it threw: ${messageOf(cause)}`, { cause });
  };
  return (...args) => {
    try {
      const result = call(...args);
      return typeof Object(result).then === "function" ? Promise.resolve(result).catch(fail) : undefined;
    } catch (cause) {
      return fail(cause);
    }
  };
}
