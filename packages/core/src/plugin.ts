export type { KernelFeatures, KernelImpl, Launch, NativeProgram } from "./contract/kernel.ts";
export type { AllocationRequest, Allocator, Block, BufferImpl, ImageImpl } from "./contract/memory.ts";
export type { DeviceDescription, DeviceImpl, OpenRequest, Platform } from "./contract/platform.ts";
export type { BackendTypes, BufferRows, EventImpl, ImageCorner, Outcome, StreamImpl } from "./contract/stream.ts";
export { DTYPES } from "./dtype/dtype.ts";
export { PIXEL_LAYOUTS, type PixelLayout } from "./image/format.ts";
export * from "./kernel/for-plugins.ts";
export * from "./printer/index.ts";
