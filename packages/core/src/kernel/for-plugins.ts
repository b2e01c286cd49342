export { type HostArgument, type HostImage, type HostTensor, type LoweredLaunch, lowerLaunch } from "./host-launch.ts";
export { type InterpretedImage, type InterpretedLaunch, interpret } from "./interpreter.ts";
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
export { forEachStatement, isValue } from "./ir/walk.ts";
