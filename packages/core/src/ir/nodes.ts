// The IR inside core. It is the backends' IR, and also what no backend sees: indices for each dimension, ranges, and
// the functions that core expands.

import type { AddedStatement, AddedValue, ExtendedProgram, Widened } from "./extended.ts";
import type { ArraySlot, ImageSlot, Instruction, IrStatement, IrValue, Producer } from "./program.ts";

/** Float functions that are written in simpler operations for every backend. */
export type FunctionOp = "rsqrt" | "exp2" | "log2" | "log1p" | "expm1" | "erf" | "tan" | "asin" | "acos";

/** These three stand for an access's index arithmetic, until the addressing pass writes that out. */
type AddressValue =
  | (Producer<"size", []> & { readonly of: ArraySlot | ImageSlot; readonly axis: number })
  /** The flat index of the element at these indices, one for each dimension. */
  | (Producer<"offset", IrValue[]> & { readonly of: ArraySlot })
  /** Whether each index is inside its dimension. With `mayMiss`, the user has said what an index outside means. */
  | (Producer<"inside", IrValue[]> & { readonly of: ArraySlot | ImageSlot; readonly mayMiss: boolean });

type InternalValue =
  AddressValue | Producer<FunctionOp, [operand: IrValue]> | Producer<"atan2", [y: IrValue, x: IrValue]>;

/** A block that is run like a function. Its last statement is a `yield`. */
export interface Region {
  readonly parameters: readonly Node[];
  readonly body: IrBlock;
}

export type RangeKind = "sum" | "maximum" | "minimum" | "argMax" | "argMin" | "reduce" | "scan" | "parallel";

type InternalStatement =
  /**
   * Steps from `start` up to `end`, in any order. The first region takes a step's index, and yields its terms. A
   * `reduce` has a second, which combines two lists of terms; so has a `scan`, which takes an index and the sum so far.
   * The results are one for each term, but a value and an index for `argMax` and `argMin`.
   */
  | (Instruction<"range", [start: IrValue, end: IrValue, ...identity: IrValue[]]> & {
      readonly kind: RangeKind;
      readonly regions: readonly Region[];
      readonly results: readonly IrValue[];
    })
  | Instruction<"yield", IrValue[]>
  /** From here to the end of the block, the point has a scratch array of its own. A range then sets it to zeros. */
  | (Instruction<"reserve", []> & { readonly array: ArraySlot; readonly length: number });

interface InternalLevel {
  readonly value: Node;
  readonly statement: Statement;
}

/** A statement that gives a value, or a value that a statement binds. */
export type Node = Widened<IrValue | AddedValue | InternalValue, InternalLevel>;

export type Statement = Widened<
  IrStatement | AddedValue | AddedStatement | InternalValue | InternalStatement,
  InternalLevel
>;

/** Statements that run in order. */
export type IrBlock = readonly Statement[];

export type Op = Statement["op"];

/** The statements that may have one of these operations. */
export type StatementOf<O extends Op, S = Statement> = S extends { readonly op: infer Own }
  ? [Own & O] extends [never]
    ? never
    : S
  : never;

export type Range = StatementOf<"range">;

export interface Program extends Omit<ExtendedProgram, "uniforms" | "body"> {
  readonly uniforms: readonly Node[];
  readonly body: IrBlock;
}
