// Mistakes that real backends make. Each is planted in one device of the test double.

import type { DoubleOptions } from "../../../core/test/doubles/backend.ts";

export interface Fault {
  /** A case that must fail. It passes on the same double without the fault. */
  readonly caughtBy: string;
  readonly options?: DoubleOptions;
  plant(device): void;
}

/** Replaces a method. `replacement` gets the original, then the arguments. */
function patch(object, method: string, replacement) {
  const original = object[method]?.bind(object);
  object[method] = (...args) => replacement(original, ...args);
  return object;
}

function inStreams(method: string, replacement) {
  return (device) => patch(device, "createStream", (create) => patch(create(), method, replacement));
}

const bytesOf = ({ handle, byteOffset, byteLength }) => handle.native.subarray(byteOffset, byteOffset + byteLength);

function wholeWords(block) {
  const room = block.handle.native.length - block.byteOffset;
  return { ...block, byteLength: Math.min(Math.ceil(block.byteLength / 4) * 4, room) };
}

export const FAULTS: Record<string, Fault> = {
  "a write ignores its offset": {
    caughtBy: "writes take every offset",
    plant: inStreams("write", (write, block, ...rest) => write({ ...block, byteOffset: 0 }, ...rest)),
  },
  "a read rounds its offset down to a word": {
    caughtBy: "reads take every offset",
    plant: inStreams("read", (read, block, into) => read({ ...block, byteOffset: block.byteOffset & ~3 }, into)),
  },
  "a copy rounds its length up to a word": {
    caughtBy: "copies take every pair of offsets",
    plant: inStreams("copy", (copy, source, destination) => copy(wholeWords(source), wholeWords(destination))),
  },
  "a fill repeats only four bytes of its pattern": {
    caughtBy: "patterns of 1, 2, 4 and 8 bytes",
    plant: inStreams("fill", (fill, block, pattern) => fill(block, pattern.subarray(0, 4))),
  },
  "a write keeps its source": {
    caughtBy: "a write takes its data at the call",
    plant: inStreams("write", (write, block, data) => write(block, data, { stable: true })),
  },
  "a write overtakes earlier commands": {
    caughtBy: "each copy sees the write before it",
    plant: inStreams("write", (_, block, data) => bytesOf(block).set(data)),
  },
  "an event completes early": {
    caughtBy: "an earlier read has arrived",
    plant: inStreams("record", (record) => Object.assign(record(), { completed: async () => {} })),
  },
  "waitFor does nothing": {
    caughtBy: "a read waits for another stream's write",
    plant: inStreams("waitFor", () => {}),
  },
  "one wait in eight is dropped": {
    caughtBy: "four streams follow the sequential model",
    plant(device) {
      let waits = 0;
      inStreams("waitFor", (waitFor, event) => ++waits % 8 === 0 || waitFor(event))(device);
    },
  },
  "a wait for a peer's event is dropped": {
    caughtBy: "a copy is ordered against the work of both",
    options: { peers: true },
    plant: (device) => inStreams("waitFor", (waitFor, event) => device.live.has(event) && waitFor(event))(device),
  },
  "launches share one slot for their scalars": {
    caughtBy: "each launch keeps its own scalars",
    plant(device) {
      const slot = [];
      inStreams("launch", (launch, kernel, given) =>
        launch(kernel, { ...given, scalars: Object.assign(slot, given.scalars) }),
      )(device);
    },
  },
  "a launch ignores where its arrays start": {
    caughtBy: "a view is read and cloned",
    plant: inStreams("launch", (launch, kernel, given) =>
      launch(kernel, { ...given, arrays: given.arrays.map((block) => ({ ...block, byteOffset: 0 })) }),
    ),
  },
  "a launch drops the tail of its grid": {
    caughtBy: "float32 to every dtype",
    plant: inStreams("launch", (launch, kernel, given) =>
      launch(kernel, { ...given, grid: given.grid.map((size) => size - (size % 64) || size) }),
    ),
  },
  "allocations of one size share their memory": {
    caughtBy: "live buffers never overlap",
    plant(device) {
      const memories = new Map();
      patch(device, "allocate", (allocate, request) => {
        const buffer = allocate(request);
        memories.set(request.byteLength, memories.get(request.byteLength) ?? buffer.native);
        return Object.assign(buffer, { native: memories.get(request.byteLength) });
      });
    },
  },
  "a host view is a copy": {
    caughtBy: "later work sees its changes",
    options: { hostVisible: true },
    plant: (device) =>
      patch(device, "allocate", (allocate, request) =>
        patch(allocate(request), "hostView", (hostView, ...range) => hostView(...range).slice()),
      ),
  },
  "a wrapped buffer is freed": {
    caughtBy: "never freed",
    plant: (device) =>
      patch(device, "wrapBuffer", (wrap, native, options) => {
        const block = wrap(native, options);
        patch(block.handle, "free", () => native.fill(0xdd));
        return block;
      }),
  },
  "an image copy rounds its row pitch down to a word": {
    caughtBy: "to and from a buffer at any pitch",
    options: { nativeImages: true },
    plant: inStreams("copyImage", (copyImage, source, destination, size) =>
      copyImage(source, { ...destination, rowPitch: destination.rowPitch & ~3 }, size),
    ),
  },
  "an image copy ignores its corner": {
    caughtBy: "a region is copied between images",
    options: { nativeImages: true },
    plant: inStreams("copyImage", (copyImage, source, ...rest) => copyImage({ ...source, x: 0 }, ...rest)),
  },
  "elapsed time comes in seconds": {
    caughtBy: "timing events measure",
    plant: inStreams("record", (record) => {
      const event = record();
      const at = event.done.then(() => performance.now());
      return Object.assign(event, { at, elapsedSince: async (start) => ((await at) - (await start.at)) / 1000 });
    }),
  },
  "an idle device polls": {
    caughtBy: "an idle device uses no CPU",
    plant(device) {
      const poll = () => device.calls.close === undefined && setImmediate(poll);
      poll();
    },
  },
};
