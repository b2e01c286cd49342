// What the vectoriser needs of a target: its sizes, and the operations whose best form differs between targets.

import type { ArraySlot, ComparisonOp, ScalarSlot, ValueType } from "@halyard/core/plugin";
import type { Code } from "./ir/code.ts";
import type { Node, NodeType } from "./ir/graph.ts";
import type { Lanes } from "./lanes/lanes.ts";
import type { Linear } from "./lanes/linear.ts";
import type { DivisionField } from "./work/division.ts";

/** All that the choice of a traversal knows of a processor. */
export interface MachineDescription {
  /** How many 32-bit values a vector holds: 4 or more, and a power of two. */
  readonly lanes: number;
  readonly cacheLineBytes: number;
  /** Addresses that are a multiple of this apart compete for one set of the first-level cache. */
  readonly cacheWayBytes: number;
}

/** An array of the launch. Only the machine knows what `address` is. */
export interface ArrayInMemory {
  readonly slot: ArraySlot;
  readonly address: Node;
  readonly elementBytes: 1 | 2 | 4 | 8;
}

/** An element for each lane to write, or for those that `mask` names. */
export interface Write {
  readonly index: Linear;
  readonly vectors: readonly Node[];
  readonly mask: Node | undefined;
}

/** An atomic addition or, with `expected`, a compare-and-exchange. */
export interface Atomic extends Write {
  readonly expected?: Node | undefined;
}

/** Reads a launch's arguments inside the generated code. */
export interface ArgumentReader {
  division(field: DivisionField): Node;
  address(array: ArraySlot): Node;
  scalar(scalar: ScalarSlot): Lanes;
}

/**
 * A target. Its methods emit the vector IR's instructions, and any of its `Own`. Operations mean what they do in the
 * kernel IR. A 64-bit value is two vectors, and a method that takes one vector is called for each.
 */
export interface Machine<Own extends string = never> extends MachineDescription {
  /** What one of its own instructions gives. */
  resultOf(opcode: Own): NodeType | undefined;

  cast(code: Code<Own>, from: ValueType, to: ValueType, vectors: readonly Node[]): readonly Node[];
  compareIntegers(code: Code<Own>, op: ComparisonOp, type: ValueType, left: Node, right: Node): Node;
  integerExtreme(code: Code<Own>, op: "min" | "max", type: ValueType, left: Node, right: Node): Node;
  /** `count` is a vector, or one i32 for all lanes. */
  shift(code: Code<Own>, op: "shl" | "shr", type: ValueType, value: Node, count: Node): Node;
  /** `known` is the divisor's value, where that is a 32-bit constant. */
  divide(code: Code<Own>, op: "div" | "rem", type: ValueType, left: Node, right: Node, known?: number): Node;
  /** The table's byte at each byte of `indices`, and 0 past its end. Its length is a multiple of 16. */
  lookUpBytes(code: Code<Own>, table: Uint8Array, indices: Node): Node;

  /** Lanes outside `mask` may have any index, and get any value. */
  load(code: Code<Own>, array: ArrayInMemory, index: Linear, mask: Node | undefined): readonly Node[];
  /** As a `load` of 32-bit elements at each of `index`, `index + 1` and so on, once for each lane. */
  loadTransposed?(code: Code<Own>, array: ArrayInMemory, index: Linear): readonly Node[];
  /**
   * Touches exactly the elements named, as their neighbours may belong to another thread. Writes whose indices are no
   * known distance apart belong to different points, and may change places.
   */
  store(code: Code<Own>, array: ArrayInMemory, writes: readonly Write[]): void;
  /** Gives each lane the element's value before its own turn. Lanes outside the mask get any value. */
  atomic(code: Code<Own>, array: ArrayInMemory, atomic: Atomic): Node;

  // A machine needs each of these only if its `KernelFeatures` ask for the operation.
  multiplyAdd?(code: Code<Own>, type: ValueType, left: Node, right: Node, addend: Node): Node;
  decodeFloat16?(code: Code<Own>, bits: Node): Node;
  encodeFloat16?(code: Code<Own>, value: Node): Node;
  dot?(code: Code<Own>, left: Node, right: Node, addend: Node, unsigned: boolean): Node;
  loadPacked?(code: Code<Own>, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node;
}
