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
