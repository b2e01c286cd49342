import {
  type BackendTypes,
  type Block,
  type BufferImpl,
  type DeviceDescription,
  registerPlatform,
  type StreamImpl,
} from "@halyard/core/plugin";

export const description: DeviceDescription = {
  description: "Typed arrays on the JavaScript heap",
  kind: "cpu",
  memoryKinds: ["device"],
  kernelDTypes: [],
  limits: { maxBufferBytes: 2 ** 31, maxKernelArgumentBytes: 0, maxKernelArrays: 0, maxImageSide: 16384 },
};

export class HeapBuffer implements BufferImpl {
  readonly native: Uint8Array;

  constructor(byteLength: number) {
    this.native = new Uint8Array(byteLength);
  }

  /** The collector frees the array once core has dropped this object. */
  free() {}
}

/** Naming its classes types the arguments that core passes back. */
export interface HeapTypes extends BackendTypes {
  buffer: HeapBuffer;
}

export function bytesOf({ handle, byteOffset, byteLength }: Block<HeapBuffer>): Uint8Array {
  return handle.native.subarray(byteOffset, byteOffset + byteLength);
}

/** Each command has finished when its method returns, so every event is complete from the start. */
export function createStream(): StreamImpl<HeapTypes> {
  return {
    write(destination, data) {
      bytesOf(destination).set(data);
    },
    read(source, into) {
      into.set(bytesOf(source));
    },
    copy(source, destination) {
      bytesOf(destination).set(bytesOf(source));
    },
    fill(destination, pattern) {
      const bytes = bytesOf(destination);
      bytes.set(pattern);
      for (let filled = pattern.length; filled < bytes.length; filled *= 2) bytes.copyWithin(filled, 0, filled);
    },
    record: () => ({ async completed() {} }),
    dispose() {},
  };
}

registerPlatform({
  name: "heap",
  contractVersion: 1,
  // With no name, openDevice() should prefer a device that has kernels.
  priority: -10,
  listDevices: async () => [description],
  openDevice: async () => ({
    description,
    allocate: ({ byteLength }) => new HeapBuffer(byteLength),
    createStream,
    close() {},
  }),
});
