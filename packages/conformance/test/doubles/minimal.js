// A test double with only the required part of the contract, in plain JavaScript so that the command can import it.

import { registerPlatform } from "@halyard/core/plugin";

const limits = { maxBufferBytes: 2 ** 30, maxKernelArgumentBytes: 0, maxKernelArrays: 0, maxImageSide: 4096 };
const description = { description: "a test double", kind: "cpu", memoryKinds: ["device"], kernelDTypes: [], limits };
const bytesOf = ({ handle, byteOffset, byteLength }) => handle.native.subarray(byteOffset, byteOffset + byteLength);

const stream = {
  write: (destination, data) => bytesOf(destination).set(data),
  read: (source, into) => into.set(bytesOf(source)),
  copy: (source, destination) => bytesOf(destination).set(bytesOf(source)),
  fill(destination, pattern) {
    const bytes = bytesOf(destination);
    bytes.set(pattern);
    for (let done = pattern.length; done < bytes.length; done *= 2) bytes.copyWithin(done, 0, done);
  },
  record: () => ({ completed: async () => {} }),
  dispose() {},
};

/** `changes` replace methods of the platform, or with `stream`, of its streams. */
export function registerMinimal(name, { stream: streamChanges, ...changes } = {}) {
  registerPlatform({
    name,
    contractVersion: 1,
    listDevices: async () => [description],
    openDevice: async ({ options }) => ({
      description: { ...description, ...options.description },
      allocate: ({ byteLength }) => ({ native: new Uint8Array(byteLength), free() {} }),
      createStream: () => ({ ...stream, ...streamChanges }),
      close() {},
    }),
    ...changes,
  });
}
