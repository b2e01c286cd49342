export type { MemoryKind } from "./contract/memory.ts";
export type { DeviceLimits, DeviceOptions } from "./contract/platform.ts";
export { type DType, type DTypeInfo, dispatchDType, dtypeInfo, type HostArrays } from "./dtype/dtype.ts";
export { type ErrorCode, HalyardError } from "./errors/error.ts";
export type { ImageDescription, ImageFormat, ImageRegion } from "./image/format.ts";
