// Copies between buffers, on one GPU or two, and fills.

import type { BufferRows } from "@halyard/core/plugin";
import { type CudaBlock, offsetOf, part } from "../memory/buffer.ts";
import type { Steps, SubmissionQueue } from "./submission-queue.ts";

export const SEED_BYTES = 1 << 20;
/** Small enough to be read from a large GPU's cache, and large enough to hide the cost of a call. */
const MAX_REPEATED_BYTES = 16 << 20;

type Rows = Pick<BufferRows, "rowPitch"> & { readonly block: CudaBlock };

export const isHostToHost = (source: CudaBlock, destination: CudaBlock): boolean =>
  source.handle.kind === "pinned" && destination.handle.kind === "pinned";

function* connectPeers({ context }: SubmissionQueue, source: CudaBlock, destination: CudaBlock): Steps<void> {
  if (source.handle.kind !== "device" || destination.handle.kind !== "device") return;
  const connecting = context.connect(source.handle.context) ?? context.connect(destination.handle.context);
  if (connecting !== undefined) yield connecting;
}

/** As `StreamImpl.copy`. */
export function* copy(queue: SubmissionQueue, source: CudaBlock, destination: CudaBlock): Steps<void> {
  const { addon } = queue.context;
  const [from, to] = [source.handle.id, destination.handle.id];
  if (isHostToHost(source, destination)) {
    // Given such a copy, the driver blocks its caller until the stream is empty, and then copies on that thread.
    yield yield* queue.whenFinished();
    yield addon.copyOnHost(from, offsetOf(source), to, offsetOf(destination), source.byteLength);
  } else {
    yield* connectPeers(queue, source, destination);
    yield* queue.reserveCall();
    addon.copy(queue.id, from, offsetOf(source), to, offsetOf(destination), source.byteLength);
  }
}

/** As `StreamImpl.copyRows`. The driver may refuse pitches that it did not choose, and then rows go one by one. */
export function* copyRows(
  queue: SubmissionQueue,
  source: Rows,
  destination: Rows,
  rowBytes: number,
  rows: number,
): Steps<void> {
  const { addon, gpu } = queue.context;
  const side = ({ block, rowPitch }: Rows) => [block.handle.id, offsetOf(block), rowPitch] as const;
  const row = ({ block, rowPitch }: Rows, index: number) => part(block, index * rowPitch, rowBytes);
  const withinLimit = Math.max(source.rowPitch, destination.rowPitch) <= gpu.maxPitch;
  if (withinLimit && !isHostToHost(source.block, destination.block)) {
    yield* connectPeers(queue, source.block, destination.block);
    yield* queue.reserveCall();
    if (addon.copyRows(queue.id, ...side(source), ...side(destination), rowBytes, rows)) return;
  }
  for (let index = 0; index < rows; index++) yield* copy(queue, row(source, index), row(destination, index));
}

/**
 * As `StreamImpl.fill`. The driver sets at most 4 bytes at a time, so an 8-byte pattern takes two strided passes, which
 * are slow. Those fill only a seed, and copies repeat it. Not so in pinned memory, where the host would do the copies.
 */
export function* fill(queue: SubmissionQueue, destination: CudaBlock, pattern: Uint8Array): Steps<void> {
  const { handle, byteLength } = destination;
  let filled = pattern.length === 8 && handle.kind !== "pinned" ? Math.min(byteLength, SEED_BYTES) : byteLength;
  yield* queue.reserveCall();
  queue.context.addon.fill(queue.id, handle.id, offsetOf(destination), filled, pattern);
  while (filled < byteLength) {
    const repeated = Math.min(filled, byteLength - filled, MAX_REPEATED_BYTES);
    yield* copy(queue, part(destination, 0, repeated), part(destination, filled, repeated));
    filled += repeated;
  }
}
