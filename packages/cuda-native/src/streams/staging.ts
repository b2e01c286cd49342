// The driver copies pageable memory with a call that blocks, so such transfers go through rings of pinned memory.
// Each stream has rings of its own: a stream that is held up must not hold the others.

import { MEMORY_KINDS } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";
import { type CudaBlock, CudaBuffer } from "../memory/buffer.ts";
import type { Steps } from "./submission-queue.ts";

/** Pinning takes time and host memory, so a stream gets the large ring only when it makes a large transfer. */
export const RING_BYTES = { small: 1 << 20, large: 32 << 20 } as const;
/** The host fills or empties one piece of a ring while the device works on the others. */
const PIECES_PER_RING = 8;
const PIECE_ALIGNMENT = 256;
const MAX_SPARES = 4;

/** The transfer that a piece of a ring is kept for, in the shape of a `Fence`. */
export interface PendingUse {
  /** Whether it has finished with the piece. */
  poll(): boolean;
  passed(): Promise<unknown>;
  destroy(): void;
}

/** Pinned memory for the rings of one device. It keeps what disposed streams leave, for the next ones. */
export class RingMemory {
  readonly #context: Context;
  readonly #spares: CudaBlock[] = [];

  constructor(context: Context) {
    this.#context = context;
  }

  *take(byteLength: number): Steps<CudaBlock> {
    const { addon, id } = this.#context;
    for (;;) {
      const position = this.#spares.findIndex((spare) => spare.byteLength === byteLength);
      if (position >= 0) return this.#spares.splice(position, 1)[0] as CudaBlock;
      yield addon.allocateInBackground(id, MEMORY_KINDS.indexOf("pinned"), byteLength).then((memory) => {
        if (this.#context.loss !== undefined) addon.destroy(memory);
        else this.#spares.push({ handle: new CudaBuffer(this.#context, memory), byteOffset: 0, byteLength });
      });
    }
  }

  giveBack(block: CudaBlock): void {
    this.#spares.push(block);
    if (this.#spares.length > MAX_SPARES) this.#spares.shift()?.handle.free();
  }

  free(): void {
    for (const spare of this.#spares.splice(0)) spare.handle.free();
  }
}

/** Pieces are taken and come free in the stream's order. */
export class StagingRing {
  readonly maxPieceBytes: number;
  readonly #source: RingMemory;
  readonly #byteLength: number;
  #memory: CudaBlock | undefined;
  readonly #inUse: { readonly piece: CudaBlock; readonly use: PendingUse }[] = [];

  constructor(source: RingMemory, byteLength: number) {
    this.maxPieceBytes = byteLength / PIECES_PER_RING;
    this.#source = source;
    this.#byteLength = byteLength;
  }

  /** A free piece, for the caller to `occupy`. If there is none, it polls for `spinMs` before it yields. */
  *find(byteLength: number, spinMs = 0): Steps<CudaBlock> {
    this.#memory ??= yield* this.#source.take(this.#byteLength);
    for (const deadline = performance.now() + spinMs; ; ) {
      while (this.#inUse[0]?.use.poll()) this.#inUse.shift()?.use.destroy();
      const byteOffset = this.#gapFor(byteLength);
      if (byteOffset !== undefined) return { handle: this.#memory.handle, byteOffset, byteLength };
      const oldest = this.#inUse[0];
      if (oldest !== undefined && performance.now() >= deadline) yield oldest.use.passed();
    }
  }

  occupy(piece: CudaBlock, use: PendingUse): void {
    this.#inUse.push({ piece, use });
  }

  dispose(): void {
    for (const { use } of this.#inUse.splice(0)) use.destroy();
    if (this.#memory !== undefined) this.#source.giveBack(this.#memory);
  }

  #gapFor(byteLength: number): number | undefined {
    const oldest = this.#inUse[0]?.piece;
    const newest = this.#inUse.at(-1)?.piece;
    if (oldest === undefined || newest === undefined) return 0;
    const next = Math.ceil((newest.byteOffset + newest.byteLength) / PIECE_ALIGNMENT) * PIECE_ALIGNMENT;
    const hasWrapped = newest.byteOffset < oldest.byteOffset;
    if (next + byteLength <= (hasWrapped ? oldest.byteOffset : this.#byteLength)) return next;
    return !hasWrapped && byteLength <= oldest.byteOffset ? 0 : undefined;
  }
}
