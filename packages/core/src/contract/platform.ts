import type { DType } from "../base/dtype.ts";
import type { HalyardError } from "../base/error.ts";
import type { ImageDescription } from "../base/image-format.ts";
import type { KernelProgram } from "../ir/program.ts";
import type { GraphCommand, GraphImpl } from "./graph.ts";
import type { KernelFeatures, NativeProgram } from "./kernel.ts";
import type { AllocationRequest, Allocator, Block, MemoryKind } from "./memory.ts";
import type { BackendTypes, StreamImpl } from "./stream.ts";
import type { TimerImpl } from "./timer.ts";

/** The version of this contract. It grows only with a change that breaks plugins; optional members come without. */
export const CONTRACT_VERSION = 1;

/** What a device cannot go past. */
export interface DeviceLimits {
  /** The size of the largest buffer. */
  readonly maxBufferBytes: number;
  /** The span of one array in a user's launch. Core splits its own fills, casts and copies. */
  readonly maxKernelArgumentBytes: number;
  /** How many array parameters one kernel may have, and how many image parameters. */
  readonly maxKernelArrays: number;
  /** The largest width or height of an image, in pixels. */
  readonly maxImageSide: number;
}

/** What a backend says of one device. Core adds the names. */
export interface DeviceDescription {
  /** The device's name, for people to read. */
  readonly description: string;
  /** "software-gpu" is a GPU's interface that a CPU emulates. */
  readonly kind: "cpu" | "gpu" | "software-gpu";
  /** "device", and whichever others the platform really has. */
  readonly memoryKinds: readonly MemoryKind[];
  /** What kernels can load and store: none without `compile`. Every dtype can be stored and copied on every device. */
  readonly kernelDTypes: readonly DType[];
  /** The largest sizes and counts that it takes. */
  readonly limits: DeviceLimits;
}

/** Options of `openDevice`. Each backend adds its own by declaration merging, such as `threads` for cpu. */
export interface DeviceOptions {
  /** The most bytes that the device may hold from its backend, the cache included. See `MemoryStats.reservedBytes`. */
  memoryLimit?: number;
  /** Replaces the default caching allocator for "device" memory. */
  allocator?: (upstream: Allocator) => Allocator;
  /** Records where each allocation was made. */
  trackLeaks?: boolean;
  /** Turns slips that have a defined meaning into errors, such as an index outside its dimension. */
  checked?: boolean;
  /** Takes each line of a kernel's `print`. The default is `console.log`. */
  onPrint?: (line: string) => void;
  /** Adopts the caller's GPUDevice or CUcontext, and leaves it alive on close. */
  native?: unknown;
}

/** What core passes to `Platform.openDevice`. */
export interface OpenRequest {
  /** A position in what `listDevices` gave. */
  readonly index: number;
  /** Core has checked its own options; the backend checks those that it adds. */
  readonly options: DeviceOptions;
  /**
   * To be called, with a DEVICE_LOST, when the device is lost for good. Within a microtask core settles all that is
   * pending, without waiting for the backend, and afterwards calls only `free`, `dispose` and `close`.
   */
  readonly onLost: (error: HalyardError) => void;
}

/** A kind of device. A plugin passes one to `registerPlatform` when it is imported, and does nothing else until asked. */
export interface Platform {
  /** Lower-case letters, digits and dashes, such as "cuda". */
  readonly name: string;
  /** Other names that `openDevice` takes. */
  readonly aliases?: readonly string[];
  /** Among devices of one kind, `openDevice()` prefers the higher. The default is 0. */
  readonly priority?: number;
  /** The number, written out, of the contract that the plugin was written against. */
  readonly contractVersion: number;
  /** The npm package that registers it. A second copy of that package is then passed over instead of refused. */
  readonly packageName?: string;
  /** The options that it adds to `DeviceOptions`. With this, core warns of any that no platform knows. */
  readonly optionNames?: readonly string[];
  /** The devices, in a stable order. Where there can be none, it throws an error with the reason and the remedy. */
  listDevices(): Promise<readonly DeviceDescription[]>;
  /** Each call gives an independent device. An open device that is idle neither uses CPU nor keeps the process alive. */
  openDevice(request: OpenRequest): Promise<DeviceImpl>;
  /**
   * As `openDevice`, on the caller's own handle (`options.native`), which `close` leaves alive. Core has not listed the
   * devices. Throws INVALID_ARGUMENT for a handle that it cannot use.
   */
  adoptDevice?(native: unknown, request: OpenRequest): Promise<DeviceImpl>;
}

/** An open device. It only executes: core checks arguments, orders commands and decides when to free. */
export interface DeviceImpl<T extends BackendTypes = BackendTypes> {
  /** Its kind, memory kinds, kernel dtypes and limits. Core enforces the limits. */
  readonly description: DeviceDescription;
  /** What users get as `device.native`. */
  readonly native?: unknown;

  /**
   * New memory with any contents. Throws OUT_OF_MEMORY, and core then drops its caches and asks again. A platform that
   * learns of a refusal only later fails the commands that use the buffer with OUT_OF_MEMORY.
   */
  allocate(request: AllocationRequest): T["buffer"];
  /** A new queue that runs its commands in order. */
  createStream(): StreamImpl<T>;
  /** Called once, last: all work is over, and every buffer, image, stream, event and kernel has been let go. */
  close(): void | Promise<void>;

  /**
   * Compiles a kernel. While a promise is pending, core holds the streams that wait for it, so slow compilers should
   * work off the event loop. Fails with COMPILE_FAILED. Without this, core copies and casts tensors on the host.
   */
  compile?(program: KernelProgram): T["kernel"] | Promise<T["kernel"]>;
  /** What its compiler takes beyond a `KernelProgram`. */
  readonly kernelFeatures?: KernelFeatures;
  /** As `compile`, for a hand-written source. The backend documents its calling convention. */
  compileNative?(program: NativeProgram): T["kernel"] | Promise<T["kernel"]>;

  /**
   * Makes two or more commands cheap to run again. Without this, or where it gives undefined or throws, core issues
   * them one by one. It should give undefined if any of them could fail alone.
   */
  createGraph?(commands: readonly GraphCommand<T>[]): GraphImpl<T> | undefined;
  /** For `device.profile`. Without this, or where it gives undefined, core records timing events. */
  createTimer?(): TimerImpl<T> | undefined;

  /** A native image with any contents, its sides from 1 to `maxImageSide`. Without this, images are pitched buffers. */
  createImage?(description: ImageDescription): T["image"];

  /**
   * Whether this device's streams can `copy` to and from the buffers of `other`, another open device of the same
   * platform, and `waitFor` its events. Otherwise core goes through the host.
   */
  isPeer?(other: this): boolean;

  /**
   * Adopts the caller's memory. Like each `wrap` method, it throws INVALID_ARGUMENT for a handle that it cannot use,
   * and the `free` or `dispose` of what it returns leaves the caller's handle alive.
   */
  wrapBuffer?(native: unknown, options: { readonly byteLength: number | undefined }): Block<T["buffer"]>;
  /** As `wrapBuffer`, for an image. */
  wrapImage?(native: unknown): T["image"];
  /** As `wrapBuffer`, for a stream. */
  wrapStream?(native: unknown): StreamImpl<T>;
  /** Adopts an event that the caller has recorded. */
  wrapEvent?(native: unknown): T["event"];
}
