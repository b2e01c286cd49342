export {
  type HostArgument,
  type HostImage,
  type HostTensor,
  type LoweredLaunch,
  lowerLaunch,
} from "./api/lower-launch.ts";
export { registerPlatform } from "./api/registry/registry.ts";
export { DTYPES, type HostArrayType, hostArrayType } from "./base/dtype.ts";
export { PIXEL_LAYOUTS, type PixelLayout } from "./base/image-format.ts";
export * from "./compiler/printer/index.ts";
export type { GraphCommand, GraphImpl } from "./contract/graph.ts";
export type { KernelFeatures, KernelImpl, NativeProgram, VectorTarget, WorkgroupTarget } from "./contract/kernel.ts";
export type { AllocationRequest, Allocator, Block, BufferImpl, ImageImpl } from "./contract/memory.ts";
export type { DeviceDescription, DeviceImpl, OpenRequest, Platform } from "./contract/platform.ts";
export { writeScalar } from "./contract/scalars.ts";
export { forEachStatement, isValue, writesMemory } from "./contract/statements.ts";
export type {
  BackendTypes,
  BufferRows,
  EventImpl,
  ImageCorner,
  Launch,
  Outcome,
  StreamImpl,
} from "./contract/stream.ts";
export type { TimerImpl } from "./contract/timer.ts";
export type { ExtendedProgram, ExtendedStatement, ExtendedValue } from "./ir/extended.ts";
export { type InterpretedLaunch, interpret } from "./ir/interpreter/interpreter.ts";
export type { InterpretedImage } from "./ir/interpreter/memory.ts";
export type {
  ArraySlot,
  BinaryOp,
  ComparisonOp,
  ImageSlot,
  IrStatement,
  IrValue,
  IrVariable,
  KernelProgram,
  KernelSignature,
  ScalarSlot,
  UnaryOp,
  ValueType,
} from "./ir/program.ts";
export { isFloat } from "./ir/types.ts";
export { cachingAllocator } from "./runtime/allocators/caching.ts";
export { fallbackAllocator, sizeRoutingAllocator } from "./runtime/allocators/choice.ts";
export { limitAllocator } from "./runtime/allocators/limit.ts";
export { poolAllocator } from "./runtime/allocators/pool.ts";
