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
