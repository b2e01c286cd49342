import { HalyardError } from "@halyard/core";
import { MAP_MODE_READ } from "../flags.ts";
import type { BufferPool } from "../memory/buffer-pool.ts";
import { forEachPiece, type Range, widen } from "../memory/range.ts";
import type { Encoder } from "./encoder.ts";

const MAX_PIECE_BYTES = 1 << 24;

interface Page {
  readonly buffer: GPUBuffer;
  readonly parts: { readonly byteOffset: number; readonly into: Uint8Array }[];
  usedBytes: number;
}

/** The bytes that one batch brings to the host. Small reads share a staging buffer, and so one `mapAsync`. */
export class Readback {
  readonly #pool: BufferPool;
  readonly #pages: Page[] = [];

  constructor(pool: BufferPool) {
    this.#pool = pool;
  }

  /** Encodes a copy of `source`, which reaches `into` in `deliver`. */
  add(encoder: Encoder, source: Range, into: Uint8Array): void {
    // An unaligned piece is widened to whole words. It is cut a word shorter, or the pool would round it up to double.
    forEachPiece(source, MAX_PIECE_BYTES - (source.byteOffset % 4 === 0 ? 0 : 4), (piece, start) => {
      const words = widen(piece);
      const page = this.#pageFor(words.byteLength);
      encoder.commands.copyBufferToBuffer(
        words.buffer,
        words.byteOffset,
        page.buffer,
        page.usedBytes,
        words.byteLength,
      );
      const byteOffset = page.usedBytes + piece.byteOffset - words.byteOffset;
      page.parts.push({ byteOffset, into: into.subarray(start, start + piece.byteLength) });
      page.usedBytes += words.byteLength;
    });
  }

  /** Called once the copies are submitted. Resolves when the mappings are over, with the error if one failed. */
  async map(): Promise<HalyardError | undefined> {
    const mappings = this.#pages.map(({ buffer, usedBytes }) => buffer.mapAsync(MAP_MODE_READ, 0, usedBytes));
    const cause: Error | undefined = (await Promise.allSettled(mappings)).find((m) => m.status === "rejected")?.reason;
    if (cause === undefined) return undefined;
    // A mapping aborts when its buffer is unmapped or destroyed, or the device is lost. Nothing does the first two to
    // a staging buffer meanwhile, and the abort can arrive before `device.lost` resolves.
    const code = cause.name === "AbortError" ? "DEVICE_LOST" : "EXECUTION_FAILED";
    return new HalyardError(code, `WebGPU could not bring data to the host: ${cause.message}`, { cause });
  }

  /** Copies the mapped bytes to where they were asked for. */
  deliver(): void {
    for (const { buffer, parts, usedBytes } of this.#pages) {
      if (buffer.mapState !== "mapped")
        throw new HalyardError("DEVICE_LOST", "the GPUDevice was destroyed during a read");
      const bytes = new Uint8Array(buffer.getMappedRange(0, usedBytes));
      // A caller who has detached `into` has lost that read, and must not cost the batch its others.
      for (const { byteOffset, into } of parts) {
        if (into.length > 0) into.set(bytes.subarray(byteOffset, byteOffset + into.length));
      }
      buffer.unmap();
    }
    for (const { buffer } of this.#pages) this.#pool.give(buffer);
    this.#pool.trim();
  }

  /** Instead of `deliver`, after a failure, which the staging buffers may have caused. */
  discard(): void {
    for (const { buffer } of this.#pages) buffer.destroy();
  }

  #pageFor(byteLength: number): Page {
    const last = this.#pages.at(-1);
    if (last !== undefined && last.usedBytes + byteLength <= last.buffer.size) return last;
    const page = { buffer: this.#pool.take(byteLength), parts: [], usedBytes: 0 };
    this.#pages.push(page);
    return page;
  }
}
