// Work on arrays that only the calling thread can reach. It is written as generators, which may be paused at each yield.

import type { BufferRows } from "@halyard/core/plugin";
import { type Host, SLICE_MILLISECONDS } from "../host/host.ts";
import { bytesOf, type CpuBlock } from "../memory/buffers.ts";
import type { DeviceMemory } from "../memory/device-memory.ts";
import { now } from "../pool/clock.ts";

/** How much is moved with no pause. A multiple of every pattern's length. */
export const PIECE_BYTES = 2 ** 20;

/** Work that can be paused. */
export type HostWork = Iterable<void>;

/** A block, or the caller's array. */
export type Bytes = CpuBlock | Uint8Array;

/** The bytes, for use at once. */
export function viewOf(bytes: Bytes): Uint8Array {
  return bytes instanceof Uint8Array ? bytes : bytesOf(bytes);
}

/** Copies `byteLength` bytes. */
export function* copying(memory: DeviceMemory, source: Bytes, destination: Bytes, byteLength: number): HostWork {
  const pieces = Math.ceil(byteLength / PIECE_BYTES);
  for (let piece = 0; piece < pieces; piece++) {
    if (piece > 0) yield;
    const [from, to] = [viewOf(source), viewOf(destination)];
    if (from.length < byteLength || to.length < byteLength) {
      throw new TypeError("the array's ArrayBuffer was detached or shrunk while in use");
    }
    // Core cannot know that a wrapped array overlaps the caller's other views of its ArrayBuffer.
    const backwards = from.buffer === to.buffer && from.byteOffset < to.byteOffset;
    const start = (backwards ? pieces - 1 - piece : piece) * PIECE_BYTES;
    memory.copyBytes(from.subarray(start, start + PIECE_BYTES), to.subarray(start, start + PIECE_BYTES));
  }
}

type Rows = Omit<BufferRows, "block"> & { readonly block: CpuBlock };

/** Copies `rows` rows of `rowBytes` bytes. */
export function* copyingRows(
  memory: DeviceMemory,
  source: Rows,
  destination: Rows,
  rowBytes: number,
  rows: number,
): HostWork {
  const rowOf = ({ block, rowPitch }: Rows, row: number): CpuBlock => ({
    handle: block.handle,
    byteOffset: block.byteOffset + row * rowPitch,
    byteLength: rowBytes,
  });
  for (let row = 0; row < rows; row++) {
    if (row > 0) yield;
    yield* copying(memory, rowOf(source, row), rowOf(destination, row), rowBytes);
  }
}

/** Repeats a pattern over a block. */
export function* filling(memory: DeviceMemory, destination: CpuBlock, pattern: Uint8Array): HostWork {
  bytesOf(destination).set(pattern);
  for (let done = pattern.length; done < destination.byteLength; ) {
    if (done >= PIECE_BYTES) yield;
    const bytes = bytesOf(destination);
    const piece = Math.min(done, PIECE_BYTES, bytes.length - done);
    memory.copyBytes(bytes.subarray(0, piece), bytes.subarray(done, done + piece));
    done += piece;
  }
}

/** Does work in slices, with a turn of the event loop after each. Gives a promise only if one slice was not enough. */
export function runInSlices(host: Host, work: HostWork, onError: (error: unknown) => void): Promise<void> | undefined {
  const pieces = work[Symbol.iterator]();
  const runSlice = (): boolean => {
    const deadline = now() + SLICE_MILLISECONDS;
    try {
      while (!pieces.next().done) if (now() >= deadline) return false;
    } catch (error) {
      onError(error);
    }
    return true;
  };
  if (runSlice()) return undefined;
  return new Promise((resolve) => {
    const resume = (): void => (runSlice() ? resolve() : host.defer(resume));
    host.defer(resume);
  });
}
