// Only a collection frees a closed device's memory, and the engine does not count a shared memory when it schedules
// collections: unprompted, it lets gigabytes pile up. It does count ArrayBuffers, which are free until they are touched.

/** V8 starts a collection when this much more is held outside its heap. */
const PROMPT_BYTES = 2 ** 26;

const weights = new WeakMap<WebAssembly.Memory, ArrayBuffer>();
let unreportedBytes = 0;

/** Tells the collector that a memory is about to be unreachable. */
export function reportGarbage(memory: WebAssembly.Memory): void {
  unreportedBytes += memory.buffer.byteLength;
  if (unreportedBytes < PROMPT_BYTES) return;
  unreportedBytes = 0;
  weights.set(memory, new ArrayBuffer(2 * PROMPT_BYTES));
}
