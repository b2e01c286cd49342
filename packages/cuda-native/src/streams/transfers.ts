// One stream's transfers between the device and JavaScript's own arrays.

import { HalyardError } from "@halyard/core";
import type { Outcome } from "@halyard/core/plugin";
import { type CudaBlock, HostVisibleBuffer, offsetOf, part } from "../memory/buffer.ts";
import { copy } from "./copies.ts";
import { RING_BYTES, type RingMemory, StagingRing } from "./staging.ts";
import type { Steps, SubmissionQueue } from "./submission-queue.ts";
import { overdueTurn } from "./time-slice.ts";

/** About the speed of copying to a fresh JavaScript array. */
const SNAPSHOT_BYTES_PER_MS = 2_000_000;
const MAX_SPIN_MS = 2;

/** Writes and reads, through the staging rings unless the array is a view of pinned memory. */
export class Transfers {
  readonly #queue: SubmissionQueue;
  readonly #small: StagingRing;
  readonly #large: StagingRing;

  constructor(queue: SubmissionQueue, memory: RingMemory) {
    this.#queue = queue;
    this.#small = new StagingRing(memory, RING_BYTES.small);
    this.#large = new StagingRing(memory, RING_BYTES.large);
  }

  write(destination: CudaBlock, data: Uint8Array, stable: boolean): Outcome {
    const pinned = stable ? HostVisibleBuffer.holdPinned(data) : undefined;
    if (pinned !== undefined) return this.#direct("a write", pinned, destination, pinned);
    const upload = { rest: data, stable };
    const outcome = this.#queue.submit("a write", this.#upload(destination, upload));
    if (this.#queue.hasBacklog && !stable) Object.assign(upload, { rest: new Uint8Array(upload.rest), stable: true });
    return outcome;
  }

  read(source: CudaBlock, into: Uint8Array): Outcome {
    const pinned = HostVisibleBuffer.holdPinned(into);
    if (pinned !== undefined) return this.#direct("a read", source, pinned, pinned);
    return this.#queue.submit("a read", this.#download(source, into));
  }

  dispose(): void {
    this.#small.dispose();
    this.#large.dispose();
  }

  #ringFor({ byteLength }: CudaBlock): StagingRing {
    return byteLength <= this.#small.maxPieceBytes ? this.#small : this.#large;
  }

  async #direct(doing: string, source: CudaBlock, destination: CudaBlock, held: CudaBlock): Promise<void> {
    try {
      await this.#queue.submit(doing, this.#copyAndFinish(source, destination));
    } finally {
      held.handle.free();
    }
  }

  *#copyAndFinish(source: CudaBlock, destination: CudaBlock): Steps {
    yield* copy(this.#queue, source, destination);
    return yield* this.#queue.whenFinished();
  }

  /** `upload.rest` is what has not been staged yet. The caller may swap it for a copy whenever this yields. */
  *#upload(destination: CudaBlock, upload: { rest: Uint8Array; stable: boolean }): Steps {
    const queue = this.#queue;
    const ring = this.#ringFor(destination);
    for (let position = 0; position < destination.byteLength; position += ring.maxPieceBytes) {
      const byteLength = Math.min(ring.maxPieceBytes, destination.byteLength - position);
      // The caller may change an array that is not stable, so to yield is to copy the rest of it first. That blocks
      // for as long as going on would, and makes it worth polling for room for as long as the copy would take.
      const turn = upload.stable ? overdueTurn() : undefined;
      if (turn !== undefined) yield turn;
      const spinMs = upload.stable ? 0 : Math.min(MAX_SPIN_MS, upload.rest.length / SNAPSHOT_BYTES_PER_MS);
      const piece = yield* ring.find(byteLength, spinMs);
      queue.context.addon.copyIn(piece.handle.id, offsetOf(piece), upload.rest.subarray(0, byteLength));
      upload.rest = upload.rest.subarray(byteLength);
      yield* copy(queue, piece, part(destination, position, byteLength));
      ring.occupy(piece, yield* queue.fence());
    }
  }

  *#download(source: CudaBlock, into: Uint8Array): Steps {
    const queue = this.#queue;
    const ring = this.#ringFor(source);
    const pieces: Promise<void>[] = [];
    for (let position = 0; position < source.byteLength; position += ring.maxPieceBytes) {
      const piece = yield* ring.find(Math.min(ring.maxPieceBytes, source.byteLength - position));
      yield* copy(queue, part(source, position, piece.byteLength), piece);
      const copied = (yield* queue.whenFinished()).then(async () => {
        for (let turn = overdueTurn(); turn !== undefined; turn = overdueTurn()) await turn;
        if (into.length === 0) throw new HalyardError("EXECUTION_FAILED", "the array of a read was detached meanwhile");
        queue.context.addon.copyOut(
          piece.handle.id,
          offsetOf(piece),
          into.subarray(position, position + piece.byteLength),
        );
      });
      let isOver = false;
      const end = () => {
        isOver = true;
      };
      const over = copied.then(end, end);
      ring.occupy(piece, { poll: () => isOver, passed: () => over, destroy: () => {} });
      pieces.push(copied);
      queue.reads = over;
    }
    return Promise.allSettled(pieces)
      .then(() => Promise.all(pieces))
      .then(() => {});
  }
}
