import type { KernelImpl } from "./kernel.ts";
import type { Block, BufferImpl, ImageImpl } from "./memory.ts";

/** A backend's own classes. Naming them, as in `StreamImpl<MyTypes>`, types the arguments that core passes back. */
export interface BackendTypes {
  buffer: BufferImpl;
  image: ImageImpl;
  event: EventImpl;
  kernel: KernelImpl;
}

/**
 * How a command tells core of its fate. There are three ways, and a backend picks one for each call:
 * - Return nothing: it is queued, has finished once a later event has, and can fail only by losing the device.
 * - Throw: it failed, and nothing of it is still running.
 * - Return a promise, which resolves once it and all earlier commands have finished, or rejects if it failed.
 *   The commands of one batch may share a promise.
 *
 * Core reports a failure to the user and marks what the command should have written; later commands must still run.
 * A HalyardError keeps its code, and DEVICE_LOST loses the device. Any other error becomes EXECUTION_FAILED.
 */
export type Outcome = void | Promise<void>;

/** Rows in a buffer. The block runs from the first byte of the first row to the last byte of the last. */
export interface BufferRows<T extends BackendTypes = BackendTypes> {
  readonly block: Block<T["buffer"]>;
  /** Bytes from the start of one row to the start of the next: any number not below a row's length. */
  readonly rowPitch: number;
}

/** The top left corner of a rectangle in an image. */
export interface ImageCorner<T extends BackendTypes = BackendTypes> {
  readonly image: T["image"];
  readonly x: number;
  readonly y: number;
}

/** One launch. The arrays run parallel to the slots of the kernel's signature, and are the backend's to keep. */
export interface Launch<T extends BackendTypes = BackendTypes> {
  /** 1 to 3 sizes, each at least 1, of at most 2^31 - 1 points in all. The last varies fastest. Launches may share it. */
  readonly grid: readonly number[];
  /**
   * Each starts on a multiple of its element's size, and spans at most `limits.maxKernelArgumentBytes` and 2^31 - 1
   * elements. It may be empty. Several may lie in one allocation, but a writable one overlaps no other.
   */
  readonly arrays: readonly Block<T["buffer"]>[];
  readonly images: readonly T["image"][];
  /** Each fits its type: a bigint for int64 and uint64, 0 or 1 for bool, else a number. */
  readonly scalars: readonly (number | bigint)[];
  /**
   * For a kernel with ranges, about how many operations the whole launch takes, which its program's loops no longer
   * show. Infinity where the data decides.
   */
  readonly operationCount?: number | undefined;
}

/**
 * An in-order queue of commands: each behaves as if the one before it had finished.
 *
 * Core has checked every argument, keeps every block alive until the command has finished, and has ordered it against
 * other streams. Blocks start at any byte and have any length from 1; bytes outside them stay intact. No method may
 * block on the device. Core always follows a burst of commands with `record`, unless the last returned a promise or
 * the stream is `idle`, so a backend may batch until then. It keeps host arrays referenced until their command has
 * finished, and events until it disposes them. If `record` or `waitFor` throws, the device counts as lost.
 */
export interface StreamImpl<T extends BackendTypes = BackendTypes> {
  /** What users get as `stream.native`. */
  readonly native?: unknown;
  /**
   * True when every command so far has finished. Core reads it after each command, to skip the event, so it must be
   * about as cheap as a field. A backend that would have to ask a driver leaves it out.
   */
  readonly idle?: boolean;

  /**
   * Copies `data`, of the destination's length, which may be a view of shared memory. The caller may change it as
   * soon as this returns, unless `stable` is set: then it stays as it is until the command has finished.
   */
  write(destination: Block<T["buffer"]>, data: Uint8Array, options: { readonly stable: boolean }): Outcome;
  /**
   * Copies the source, as it is at this point of the stream, to `into`, which has its length and may be a view of
   * shared memory. The command has finished only when the bytes are there.
   */
  read(source: Block<T["buffer"]>, into: Uint8Array): Outcome;
  /** The blocks have one length and do not overlap, but may lie in one allocation. */
  copy(source: Block<T["buffer"]>, destination: Block<T["buffer"]>): Outcome;
  /**
   * Repeats `pattern` from the destination's first byte. It has 1, 2, 4 or 8 bytes, which divides the destination's
   * offset and length, and is the backend's to keep.
   */
  fill(destination: Block<T["buffer"]>, pattern: Uint8Array): Outcome;
  /** A new event that completes once every earlier command is over, failed or not. It starts any batched work. */
  record(options: { readonly timing: boolean }): T["event"];
  /** Called once, after every command has finished or the device was lost. Never throws. */
  dispose(): void;

  /**
   * Makes later commands wait, on the device, for an event of this device or of a peer (see `DeviceImpl.isPeer`).
   * The wait must end if that peer is lost. Core may dispose the event as soon as it has completed. Without this,
   * core holds the later commands itself.
   */
  waitFor?(event: T["event"]): void;
  /** Required with `DeviceImpl.compile` or `compileNative`. */
  launch?(kernel: T["kernel"], launch: Launch<T>): Outcome;
  /**
   * Required with `DeviceImpl.createImage`. Copies a rectangle of at least one pixel. One side or both are images:
   * if both, they are different ones of the same format. Core builds image writes, reads and clears on this.
   */
  copyImage?(
    source: ImageCorner<T> | BufferRows<T>,
    destination: ImageCorner<T> | BufferRows<T>,
    size: { readonly width: number; readonly height: number },
  ): Outcome;
  /** A 2-D copy between blocks that do not overlap, for pitched images. Without it, core calls `copy` for each row. */
  copyRows?(
    source: BufferRows<T>,
    destination: BufferRows<T>,
    size: { readonly rowBytes: number; readonly rows: number },
  ): Outcome;
  /**
   * Calls `submit` once all earlier commands are on the native stream, and before any later one is; what `submit`
   * throws fails the command. Without this, core calls `submit` when the earlier commands have finished.
   */
  external?(submit: () => void): Outcome;
}

/** A point in one stream. It is recorded once. */
export interface EventImpl {
  /** What users get from `event.native`, or a promise of it. */
  readonly native?: unknown;
  /**
   * Resolves when the stream has passed this point, and rejects only if the device is lost. Core calls it at most
   * once, and not for every event. While it is pending it keeps the process alive, and leaves the event loop free.
   */
  completed(): Promise<void>;
  /**
   * Milliseconds since `start`. Both are completed events of this device, recorded with `timing`. Without this, or
   * where it gives undefined, core uses the host's clock at the moments when it saw them complete.
   */
  elapsedSince?(start: this): Promise<number | undefined>;
  /** Called once, after it has completed or the device was lost. Never throws. */
  dispose?(): void;
}
