// An open device, as the rest of core sees it: its backend, its queues and its state of life.

import { type ErrorCode, HalyardError, messageOf, toHalyardError } from "../../base/error.ts";
import { refuseSlip, reportSlip, type SlipListener } from "../../base/slips.ts";
import type { DeviceImpl, DeviceOptions, Platform } from "../../contract/platform.ts";
import type { StreamImpl } from "../../contract/stream.ts";
import { Printer } from "../diagnostics/printer.ts";
import { KernelCache } from "../launch/kernel-cache.ts";
import { DeviceMemory } from "../memory/device-memory.ts";
import type { FailureLog } from "../ordering/failures.ts";
import { Queue, type QueueOwner } from "../ordering/queue.ts";
import { recording } from "../ordering/recording.ts";
import { marker } from "../ordering/work.ts";
import type { Profiler } from "../profiling/profiler.ts";
import { Finalizers } from "./finalizers.ts";
import type { DeviceInfo } from "./info.ts";

export type DeviceQueue = Queue<DeviceContext>;

const MAX_SPARE_STREAMS = 4;

/** What the registry knows of a device that the backend has just opened. */
export interface OpenedDevice {
  readonly platform: Platform;
  readonly impl: DeviceImpl;
  readonly info: DeviceInfo;
  readonly options: DeviceOptions;
  /** Becomes the default stream. */
  readonly stream: StreamImpl;
}

export class DeviceContext implements QueueOwner {
  /** The public object, which only the layer above knows the class of. */
  readonly device: object;
  readonly name: string;
  readonly impl: DeviceImpl;
  readonly info: DeviceInfo;
  readonly trackLeaks: boolean;
  readonly isChecked: boolean;
  readonly onSlip: SlipListener["onSlip"];
  readonly printer: Printer;
  readonly memory: DeviceMemory;
  readonly kernels: KernelCache;
  readonly finalizers = new Finalizers();
  /** The default stream's. */
  readonly queue: DeviceQueue;
  /** Failures that no live stream can report, for the device's next `synchronize`. */
  readonly log: FailureLog = { failure: undefined };
  readonly lost: Promise<HalyardError>;
  loss: HalyardError | undefined;
  /** Set while the work of a profile runs. */
  profiler: Profiler | undefined;
  readonly unfinishedProfilers = new Set<Profiler>();
  readonly #platform: Platform;
  /** Every queue that has not drained, with whether it is a user's stream. */
  readonly #queues = new Map<DeviceQueue, boolean>();
  readonly #spareStreams: StreamImpl[] = [];
  readonly #lossListeners = new Set<(loss: HalyardError) => void>();
  #streamCount = 0;
  #closing: Promise<void> | undefined;
  #onNoQueues: (() => void) | undefined;

  constructor(device: object, { platform, impl, info, options, stream }: OpenedDevice) {
    this.device = device;
    this.name = info.name;
    this.impl = impl;
    this.info = info;
    this.trackLeaks = options.trackLeaks === true;
    this.isChecked = options.checked === true;
    this.onSlip = this.isChecked ? refuseSlip : reportSlip;
    const { onPrint = (line: string) => console.log(line) } = options;
    this.printer = new Printer((line) => this.guard("onPrint", () => onPrint(line)));
    this.#platform = platform;
    this.lost = new Promise((resolve) => this.#lossListeners.add(resolve));
    this.memory = new DeviceMemory(this, options);
    this.kernels = new KernelCache(this);
    this.queue = this.openQueue(stream);
  }

  get isOpen(): boolean {
    return this.#closing === undefined && this.loss === undefined;
  }

  checkOpen(): void {
    if (this.#closing !== undefined) throw new HalyardError("DISPOSED", `the device ${this.name} was closed`);
    if (this.loss !== undefined) throw this.loss;
  }

  reaches(other: DeviceContext): boolean {
    if (other === this) return true;
    return other.#platform === this.#platform && other.loss === undefined && this.impl.isPeer?.(other.impl) === true;
  }

  onFailure(failure: HalyardError): void {
    // A refusal that comes in the background is too late for a retry, but the next request may have room.
    if (failure.code === "OUT_OF_MEMORY") this.guard("an allocator", () => this.memory.trim());
    if (failure.code !== "DEVICE_LOST" || this.loss !== undefined) return;
    this.loss = failure;
    for (const listener of this.#lossListeners) listener(failure);
    for (const queue of this.#queues.keys()) queue.abandon(failure);
  }

  /** Calls the backend outside any queue, so that what it throws goes to the caller, as a HalyardError. */
  call<T>(code: ErrorCode, action: string, call: () => T): T {
    try {
      return call();
    } catch (thrown) {
      const error = toHalyardError(thrown, code, `${this.name} cannot ${action}`);
      if (error.code === "DEVICE_LOST") this.onFailure(error);
      throw error;
    }
  }

  /** Settles as a backend's promise does, or rejects when the device is lost, after which that may never settle. */
  async unlessLost<T>(promise: T | Promise<T>): Promise<T> {
    let onLoss: (loss: HalyardError) => void = () => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        onLoss = reject;
        Promise.resolve(promise).then(resolve, reject);
        if (this.loss === undefined) this.#lossListeners.add(reject);
        else reject(this.loss);
      });
    } finally {
      this.#lossListeners.delete(onLoss);
    }
  }

  /** Calls a user's function from where nobody could catch what it throws. */
  guard(name: string, call: () => void): void {
    try {
      call();
    } catch (cause) {
      this.log.failure ??= new HalyardError("EXECUTION_FAILED", `${name} threw: ${messageOf(cause)}`, { cause });
    }
  }

  newStream(): StreamImpl {
    return this.call("EXECUTION_FAILED", "create a stream", () => this.impl.createStream());
  }

  /** The queue of a user's stream. */
  openQueue(stream: StreamImpl): DeviceQueue {
    const queue = new Queue<DeviceContext>(this, stream, `stream ${this.#streamCount++}`);
    this.#queues.set(queue, true);
    return queue;
  }

  closeQueue(queue: DeviceQueue, release?: () => void): void {
    queue.close(() => {
      this.log.failure ??= queue.log.failure;
      queue.stream.dispose();
      release?.();
      this.#forget(queue);
    });
  }

  /** Lends `use` a queue of its own, for work that must neither wait for a user's stream nor hold one up. */
  withPrivateQueue<T>(log: FailureLog, use: (queue: DeviceQueue) => T): T {
    if (this.loss !== undefined) throw this.loss;
    const queue = new Queue<DeviceContext>(
      this,
      this.#spareStreams.pop() ?? this.newStream(),
      "maps and copies between devices",
      log,
    );
    this.#queues.set(queue, false);
    try {
      return use(queue);
    } finally {
      queue.close(() => {
        if (this.#spareStreams.length < MAX_SPARE_STREAMS) this.#spareStreams.push(queue.stream);
        else queue.stream.dispose();
        this.#forget(queue);
      });
    }
  }

  /** Has `issue` put its work on this device, at the present point of `queue`, which may be another device's. */
  atPointOf(queue: DeviceQueue, issue: (queue: DeviceQueue) => void): void {
    if (queue.owner === this) {
      issue(queue);
      return;
    }
    this.withPrivateQueue(queue.log, (own) => {
      own.issue(marker(queue.issue(marker())));
      issue(own);
      queue.issue(marker(own.issue(marker())));
    });
  }

  poll(): void {
    for (const queue of this.#queues.keys()) queue.poll();
  }

  /** Waits for all work so far, and leaves its failures to be reported. */
  async drain(): Promise<void> {
    await Promise.allSettled([...this.#queues.keys()].map((queue) => queue.complete(marker())));
  }

  async synchronize(): Promise<void> {
    recording.current?.refuse("a wait");
    const waits = [...this.#queues].map(([queue, isStream]) =>
      isStream ? queue.synchronize() : queue.complete(marker()),
    );
    const results = await Promise.allSettled(waits);
    const rejected = results.flatMap((result): HalyardError[] => (result.status === "rejected" ? [result.reason] : []));
    const [first, ...others] = new Set(this.log.failure === undefined ? rejected : [...rejected, this.log.failure]);
    this.log.failure = undefined;
    if (first === undefined) return;
    if (others.length === 0) throw first;
    const also = others
      .map(({ message }) => message)
      .slice(0, 3)
      .join("; ");
    throw new HalyardError(first.code, `${first.message} (and ${others.length} more: ${also})`, { cause: first.cause });
  }

  close(): Promise<void> {
    // The steps start in a microtask, so that `checkOpen` already refuses a callback that they run.
    this.#closing ??= Promise.resolve().then(() => this.#shutDown());
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    const steps = [
      () => this.synchronize(),
      () => Promise.allSettled([...this.unfinishedProfilers].map((each) => this.unlessLost(each.finish()))),
      () => this.memory.close(),
      () => this.kernels.whenIdle(),
      () => this.finalizers.runAll(),
      () => this.#closeQueues(),
      () => this.impl.close(),
    ];
    // Closing never rejects, and a step that fails must not keep the later ones from freeing what they can.
    for (const step of steps)
      await Promise.resolve()
        .then<unknown>(step)
        .catch(() => {});
  }

  async #closeQueues(): Promise<void> {
    await new Promise<void>((resolve) => {
      this.#onNoQueues = resolve;
      this.closeQueue(this.queue);
    });
    for (const stream of this.#spareStreams.splice(0)) stream.dispose();
  }

  #forget(queue: DeviceQueue): void {
    this.#queues.delete(queue);
    if (this.#queues.size === 0) this.#onNoQueues?.();
  }
}
