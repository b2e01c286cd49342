import {
  DTYPES,
  interpret,
  type KernelImpl,
  type KernelProgram,
  registerPlatform,
  type StreamImpl,
} from "@halyard/core/plugin";
import { bytesOf, createStream, HeapBuffer, type HeapTypes, description as heap } from "./index.js";

const description = {
  ...heap,
  kernelDTypes: DTYPES,
  limits: { ...heap.limits, maxKernelArgumentBytes: heap.limits.maxBufferBytes, maxKernelArrays: 64 },
};

interface HeapKernel extends KernelImpl {
  readonly program: KernelProgram;
}

const createKernelStream = (): StreamImpl<HeapTypes & { kernel: HeapKernel }> => ({
  ...createStream(),
  launch({ program }, { grid, arrays, scalars }) {
    interpret(program, { grid, arrays: arrays.map(bytesOf), scalars });
  },
});

registerPlatform({
  name: "heap-kernels",
  contractVersion: 1,
  priority: -5,
  listDevices: async () => [description],
  openDevice: async () => ({
    description,
    allocate: ({ byteLength }) => new HeapBuffer(byteLength),
    createStream: createKernelStream,
    compile: (program: KernelProgram): HeapKernel => ({ program }),
    close() {},
  }),
});
