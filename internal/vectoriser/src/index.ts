// Turns a kernel into a vector IR of any width. A `Machine` describes the target and builds what differs between them.
//
//   analysis/   what varies between points, what may be assumed, what a point costs
//   work/       the order in which a grid is walked, and its division into units
//   emission/   the module's functions: `run`, a row's unmasked interior and its masked edge
//   lanes/      a kernel's values as vectors, and arithmetic on them
//   math/       exp, log, tanh, sin, cos, pow and fmod
//   ir/         the vector IR, and a builder that shares and hoists its instructions

export { Code, type FunctionBody, ModuleBuilder } from "./ir/code.ts";
export type { Node, NodeType, Scope, VectorFunction } from "./ir/graph.ts";
export type { Opcode } from "./ir/opcodes.ts";
export { product, splitByLoop, splitOffset, sum } from "./ir/scalars.ts";
export { findUsages, type Usage } from "./ir/usages.ts";
export { divideSafely } from "./lanes/division.ts";
export * from "./lanes/lanes.ts";
export * from "./lanes/linear.ts";
export { at, times } from "./lists.ts";
export type { ArgumentReader, ArrayInMemory, Atomic, Machine, MachineDescription, Write } from "./machine.ts";
export { finish, type Phases } from "./phases.ts";
export { planKernel, type VectorPlan } from "./plan.ts";
export { DIVISION_FIELDS } from "./work/division.ts";
