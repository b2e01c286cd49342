// Copies between buffers, on one GPU or two, and fills.

import type { BufferRows } from "@halyard/core/plugin";
import { type CudaBlock, offsetOf, part } from "../memory/buffer.ts";
import type { Feed, Steps } from "./feed.ts";

const SEED_BYTES = 1 << 20;
/** Small enough to be read from a large GPU's cache, and large enough to hide the cost of a call. */
const MAX_REPEATED_BYTES = 16 << 20;

type Rows = Pick<BufferRows, "rowPitch"> & { readonly block: CudaBlock };

function* prepare(feed: Feed, { handle: source }: CudaBlock, { handle: destination }: CudaBlock): Steps<void> {
  if (source.kind === "pinned" && destination.kind === "pinned") {
    // The driver does such a copy on the calling thread, after blocking it until the stream is empty.
    yield feed.drained();
  } else if (source.kind === "device" && destination.kind === "device") {
    const connecting = feed.context.connect(source.context) ?? feed.context.connect(destination.context);
    if (connecting !== undefined) yield connecting;
  }
}

function* submitCopy(feed: Feed, source: CudaBlock, destination: CudaBlock): Steps<void> {
  yield* feed.room();
  const [from, to] = [source.handle.id, destination.handle.id];
  feed.context.addon.copy(feed.id, from, offsetOf(source), to, offsetOf(destination), source.byteLength);
}

/** As `StreamImpl.copy`. */
export function* copy(feed: Feed, source: CudaBlock, destination: CudaBlock): Steps<void> {
  yield* prepare(feed, source, destination);
  yield* submitCopy(feed, source, destination);
}

/** As `StreamImpl.copyRows`. The driver may refuse pitches that it did not choose, and then rows go one by one. */
export function* copyRows(feed: Feed, source: Rows, destination: Rows, rowBytes: number, rows: number): Steps<void> {
  const { addon, gpu } = feed.context;
  const side = ({ block, rowPitch }: Rows) => [block.handle.id, offsetOf(block), rowPitch] as const;
  const row = ({ block, rowPitch }: Rows, index: number) => part(block, index * rowPitch, rowBytes);
  yield* prepare(feed, source.block, destination.block);
  yield* feed.room();
  const withinLimit = Math.max(source.rowPitch, destination.rowPitch) <= gpu.maxPitch;
  if (withinLimit && addon.copyRows(feed.id, ...side(source), ...side(destination), rowBytes, rows)) return;
  for (let index = 0; index < rows; index++) yield* submitCopy(feed, row(source, index), row(destination, index));
}

/** As `StreamImpl.fill`. The driver sets an 8-byte pattern slowly, so it sets a seed, and copies repeat that. */
export function* fill(feed: Feed, destination: CudaBlock, pattern: Uint8Array): Steps<void> {
  const { handle, byteLength } = destination;
  let filled = pattern.length === 8 && handle.kind !== "pinned" ? Math.min(byteLength, SEED_BYTES) : byteLength;
  yield* feed.room();
  feed.context.addon.fill(feed.id, handle.id, offsetOf(destination), filled, pattern);
  while (filled < byteLength) {
    const repeated = Math.min(filled, byteLength - filled, MAX_REPEATED_BYTES);
    yield* submitCopy(feed, part(destination, 0, repeated), part(destination, filled, repeated));
    filled += repeated;
  }
}
