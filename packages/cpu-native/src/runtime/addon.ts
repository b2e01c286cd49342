// The native addon, as TypeScript sees it. Each function checks its arguments, and that every range lies inside its
// memory. A kernel is machine code, and is trusted to stay inside its arrays for the scalars that it is given.

import { requireAddon } from "@halyard/host/addon";
import type { InstructionSetName } from "../compiler/instruction-sets.ts";

/** Names one of the addon's objects, on the thread that made it. */
export type Id = number;

/** With `isSmall`, a command on an idle stream runs at once, on the calling thread. It gives whether it did. */
type Command<Rest extends unknown[]> = (stream: Id, isSmall: boolean, ...rest: Rest) => boolean;

type Rows = [memory: Id, byteOffset: number, rowPitch: number];

export interface Addon {
  /** The set is "" on a processor that has none of ours. The cache's size is 0 or missing where the system keeps it. */
  describeProcessor(): { readonly instructionSet: InstructionSetName | ""; readonly cacheBytes?: number };

  allocate(byteLength: number, alignment: number): Id;
  /** The array's own bytes, which stay in place even if it is transferred. Undefined where that cannot be promised. */
  borrow(bytes: Uint8Array): Id | undefined;
  addressOf(memory: Id): number;
  /** At most 4 GiB. It stays safe to use after the memory is destroyed, but may then lose its contents. */
  view(memory: Id, byteOffset: number, byteLength: number): ArrayBuffer;
  /** These two copy at once, in no stream's order. */
  copyIn(memory: Id, byteOffset: number, source: Uint8Array): void;
  copyOut(memory: Id, byteOffset: number, destination: Uint8Array): void;

  /** A shared library with `halyard_run(arguments, firstUnit, endUnit, threadIndex)`. Its file may then be removed. */
  loadKernel(path: string): Id;

  /** Threads start as they are needed. `onMark` gets the time at which a stream came to a mark. */
  createDevice(threads: number, onMark: (mark: number, milliseconds: number) => void): Id;
  createStream(device: Id): Id;
  /**
   * `args` starts with three float64 values for each array: its memory, byte offset and byte length. The kernel gets
   * an address and a 64-bit length in the place of each three, and the rest as it is.
   */
  launch: Command<[kernel: Id, units: number, leastChunk: number, mostChunk: number, arrays: number, args: Uint8Array]>;
  copyRows: Command<[...from: Rows, ...to: Rows, rowBytes: number, rows: number]>;
  fill: Command<[memory: Id, byteOffset: number, byteLength: number, pattern: Uint8Array]>;
  /** Keeps the process alive until the stream has come to it. With `pauses`, the stream waits there for `resume`. */
  mark(stream: Id, mark: number, pauses: boolean): void;
  resume(stream: Id): void;
  isIdle(stream: Id): boolean;

  /** Between these two, the stream's launches, copies and fills go into a graph, and do not run. */
  beginGraph(stream: Id): void;
  endGraph(stream: Id): Id;
  replay(stream: Id, graph: Id): void;

  createTimer(device: Id): Id;
  /** Adds the time at which the stream comes to this point to the timer's list. */
  stamp(stream: Id, timer: Id): void;
  /** In milliseconds. NaN where the stream has yet to get there. */
  readTimer(timer: Id): Float64Array;

  /** Never fails. What a pending command or a stream uses lives on until they are over. */
  destroy(id: Id): void;
}

/** Throws UNAVAILABLE where the addon was not built for this system. */
export function loadAddon(): Addon {
  return requireAddon({
    packageUrl: new URL("..", import.meta.url),
    name: "halyard-cpu",
    title: "its addon",
    variable: "HALYARD_CPU_NATIVE_ADDON",
    remedy: process.platform === "win32" ? "It needs Linux or macOS: use the cpu backend" : undefined,
  }) as Addon;
}
