// The two kinds of memory that a device uses: its own, and the caller's arrays.

import { HalyardError } from "@halyard/core";
import type { Block, BufferImpl } from "@halyard/core/plugin";
import type { Addon, Id } from "./addon.ts";

/** Memory that a cpu-native device can use. */
export interface NativeBuffer extends BufferImpl {
  /** The addon's name for it, if threads can use its first byte as an element of this size. */
  idFor(elementBytes: number): Id | undefined;
  hostView(byteOffset: number, byteLength: number): Uint8Array;
}

/** A range of such memory. */
export type NativeBlock = Block<NativeBuffer>;

/** The longest ArrayBuffer that every version of Node makes over an addon's memory. */
const MAX_VIEW_BYTES = 2 ** 32 - 1;
const CACHE_LINE_BYTES = 64;

/** An allocation. */
export class OwnBuffer implements NativeBuffer {
  readonly id: Id;
  readonly #addon: Addon;
  readonly #byteLength: number;
  readonly #onFree: (() => void) | undefined;
  #whole: Uint8Array | undefined;

  constructor(addon: Addon, byteLength: number, alignment = 1, onFree?: () => void) {
    try {
      this.id = addon.allocate(byteLength, Math.max(alignment, CACHE_LINE_BYTES));
    } catch (cause) {
      throw new HalyardError("OUT_OF_MEMORY", `the system refused ${byteLength} bytes`, { cause });
    }
    this.#addon = addon;
    this.#byteLength = byteLength;
    this.#onFree = onFree;
  }

  get native(): Uint8Array {
    // The caller may have detached the last one.
    if (!this.#whole?.length) this.#whole = this.#view(0, this.#byteLength);
    return this.#whole;
  }

  idFor(): Id {
    return this.id;
  }

  hostView(byteOffset: number, byteLength: number): Uint8Array {
    if (this.#byteLength > MAX_VIEW_BYTES) return this.#view(byteOffset, byteLength);
    return this.native.subarray(byteOffset, byteOffset + byteLength);
  }

  free(): void {
    this.#addon.destroy(this.id);
    this.#whole = undefined;
    this.#onFree?.();
  }

  #view(byteOffset: number, byteLength: number): Uint8Array {
    if (byteLength > MAX_VIEW_BYTES) {
      const message = `a typed array over ${byteLength} bytes would be past the limit of ${MAX_VIEW_BYTES}: map a part`;
      throw new HalyardError("LIMIT_EXCEEDED", message);
    }
    return new Uint8Array(this.#addon.view(this.id, byteOffset, byteLength));
  }
}

/** The addon holds bytes in place through V8's C++ interface, which other runtimes imitate or build differently. */
const CAN_BORROW = !["bun", "deno", "electron"].some((runtime) => runtime in process.versions);

/** The caller's array. Threads use it in place, unless its ArrayBuffer could shrink under them. */
class WrappedBuffer implements NativeBuffer {
  readonly native: Uint8Array;
  readonly #addon: Addon;
  readonly #byteLength: number;
  readonly #id: Id | undefined;
  /** Those of its address, which show what it is a multiple of. */
  readonly #lowBits: number;

  constructor(addon: Addon, bytes: Uint8Array) {
    this.native = bytes;
    this.#addon = addon;
    this.#byteLength = bytes.length;
    this.#id = CAN_BORROW && bytes.length > 0 ? addon.borrow(bytes) : undefined;
    this.#lowBits = this.#id === undefined ? 0 : addon.addressOf(this.#id) % CACHE_LINE_BYTES;
  }

  idFor(elementBytes: number): Id | undefined {
    // Commands on an array that has been detached go by `hostView`, and fail there.
    return this.#lowBits % elementBytes === 0 && this.native.length === this.#byteLength ? this.#id : undefined;
  }

  hostView(byteOffset: number, byteLength: number): Uint8Array {
    if (this.native.length < byteOffset + byteLength) {
      throw new HalyardError("EXECUTION_FAILED", "an array's ArrayBuffer was detached or shrunk while in use");
    }
    return this.native.subarray(byteOffset, byteOffset + byteLength);
  }

  free(): void {
    if (this.#id !== undefined) this.#addon.destroy(this.#id);
  }
}

/** The start of the caller's array, as a block. */
export function wrap(addon: Addon, bytes: Uint8Array, byteLength: number): NativeBlock {
  return { handle: new WrappedBuffer(addon, bytes), byteOffset: 0, byteLength };
}
