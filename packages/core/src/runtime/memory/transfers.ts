// The four transfers, on views that have been checked. Empty ranges never reach a queue.

import { HalyardError, hasCode } from "../../base/error.ts";
import type { DeviceContext, DeviceQueue } from "../device/context.ts";
import { NO_ACCESSES, type Work } from "../ordering/work.ts";
import type { Allocation } from "./allocation.ts";
import { hostBytes } from "./host.ts";
import { blockOf, hostViewOf, subView, type View, viewsOverlap, wholeView } from "./view.ts";

/** Large transfers that need staging go in pieces of about this size. */
export const STAGING_CHUNK_BYTES = 8 * 2 ** 20;

/** `stable` says that nobody will change `data` again. */
export function writeBytes(queue: DeviceQueue, destination: View, data: Uint8Array, stable = false): void {
  if (destination.byteLength > 0) queue.issue(writing("write", destination, data, stable));
}

function writing(label: string, destination: View, data: Uint8Array, stable: boolean): Work {
  return { kind: "write", label, accesses: [{ range: destination, mode: "overwrite" }], destination, data, stable };
}

export function readBytes(queue: DeviceQueue, source: View, into: Uint8Array): Promise<void> {
  if (source.byteLength === 0) return Promise.resolve();
  return queue.complete({ kind: "read", label: "read", accesses: [{ range: source, mode: "read" }], source, into });
}

/** Every platform's fill wants a start that is a multiple of the pattern's length, so odd ends are written instead. */
export function fillBytes(queue: DeviceQueue, destination: View, given: Uint8Array): void {
  const { allocation, byteLength } = destination;
  if (byteLength === 0) return;
  const pattern = shortestPeriod(given);
  const tail = blockOf(destination).byteOffset % pattern.length;
  if (tail === 0) {
    queue.add({
      kind: "fill",
      label: "fill",
      accesses: [{ range: destination, mode: "overwrite" }],
      destination,
      pattern,
    });
    return;
  }
  allocation.admit(destination);
  const head = pattern.length - tail;
  const rotated = pattern.map((_, index) => pattern[(index + head) % pattern.length] as number);
  queue.add(writing("fill", subView(destination, 0, head), pattern.subarray(0, head), true));
  fillBytes(queue, subView(destination, head, byteLength - pattern.length), rotated);
  queue.add(writing("fill", subView(destination, byteLength - tail, tail), pattern.subarray(head), true));
}

function shortestPeriod(pattern: Uint8Array): Uint8Array {
  const half = pattern.length / 2;
  const repeats = half >= 1 && pattern.every((byte, index) => byte === pattern[index % half]);
  return repeats ? shortestPeriod(pattern.slice(0, half)) : pattern;
}

/** Between any two devices, as `memmove`. */
export function copyBytes(queue: DeviceQueue, source: View, destination: View): void {
  if (source.byteLength === 0) return;
  const { owner } = queue;
  const from = source.allocation.context;
  const to = destination.allocation.context;
  const direct = (from === owner && owner.reaches(to)) || (to === owner && owner.reaches(from));
  const overlapping = viewsOverlap(source, destination);
  if (direct && overlapping && copiedThroughStaging(queue, source, destination)) return;
  const accesses = [
    { range: source, mode: "read" },
    { range: destination, mode: "overwrite" },
  ] as const;
  if (direct && !overlapping) queue.add({ kind: "copy", label: "copy", accesses, source, destination });
  else queue.add({ kind: "host", label: "copy", accesses, run: () => copyThroughHost(source, destination) });
}

/** Lends `use` a buffer on the queue's device, which is freed after the commands that it issues. */
export function withStaging<T>(
  queue: DeviceQueue,
  byteLength: number,
  use: (staging: View) => T,
  need = "this transfer needs a staging buffer",
): T {
  let allocation: Allocation;
  try {
    allocation = queue.owner.memory.allocate(byteLength, queue);
  } catch (cause) {
    if (!hasCode(cause, "OUT_OF_MEMORY")) throw cause;
    throw new HalyardError("OUT_OF_MEMORY", `${need}: ${cause.message}`, { cause });
  }
  try {
    return use(wholeView(allocation));
  } finally {
    allocation.dispose();
  }
}

/** For host work, which has already been ordered against the memory's other users. */
export function readNow(source: View, into: Uint8Array): Promise<void> {
  return transferNow(source.allocation.context, { kind: "read", label: "read", accesses: NO_ACCESSES, source, into });
}

/** As `readNow`. */
export function writeNow(destination: View, data: Uint8Array): Promise<void> {
  return transferNow(destination.allocation.context, {
    kind: "write",
    label: "write",
    accesses: NO_ACCESSES,
    destination,
    data,
    stable: true,
  });
}

function transferNow(context: DeviceContext, work: Work): Promise<void> {
  return context.withPrivateQueue({ failure: undefined }, (queue) => queue.complete(work));
}

/** False where the device has no room for a second copy. */
function copiedThroughStaging(queue: DeviceQueue, source: View, destination: View): boolean {
  destination.allocation.admit(destination);
  try {
    withStaging(queue, source.byteLength, (staging) => {
      copyBytes(queue, source, staging);
      copyBytes(queue, staging, destination);
    });
    return true;
  } catch (error) {
    if (!hasCode(error, "OUT_OF_MEMORY")) throw error;
    return false;
  }
}

async function copyThroughHost(source: View, destination: View): Promise<void> {
  if (!viewsOverlap(source, destination)) {
    const from = source.allocation.context.loss === undefined ? hostViewOf(source) : undefined;
    if (from !== undefined) return writeNow(destination, from);
    const to = destination.allocation.context.loss === undefined ? hostViewOf(destination) : undefined;
    if (to !== undefined) return readNow(source, to);
  }
  const { byteLength } = source;
  const staging = hostBytes(Math.min(byteLength, STAGING_CHUNK_BYTES));
  const backwards = destination.byteOffset > source.byteOffset;
  for (let done = 0; done < byteLength; done += staging.length) {
    const chunk = staging.subarray(0, byteLength - done);
    const start = backwards ? byteLength - done - chunk.length : done;
    await readNow(subView(source, start, chunk.length), chunk);
    await writeNow(subView(destination, start, chunk.length), chunk);
  }
}
