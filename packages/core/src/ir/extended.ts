// The IR for a backend that opts into more than `KernelProgram`. It only ever gets the operations that its
// `kernelFeatures` ask for: core writes the others in simpler ones.

import type { ArraySlot, Instruction, IrStatement, IrValue, KernelProgram, Producer } from "./program.ts";

/** What a backend may list in `KernelFeatures.operations`. */
export type OptionalValue =
  /** Of any integer type. Zero has as many leading zeros as bits. */
  | Producer<"countOneBits" | "countLeadingZeros", [operand: IrValue]>
  /** The upper half of the full product of two int32 or two uint32 values. */
  | Producer<"mulHigh", [left: IrValue, right: IrValue]>
  /** `left * right + addend` on floats, rounded once or twice, and the same way at every launch. */
  | Producer<"multiplyAdd", [left: IrValue, right: IrValue, addend: IrValue]>
  /** The float32 value of the float16 in an int32's low 16 bits. The high bits are anything. */
  | Producer<"decodeFloat16", [bits: IrValue]>
  /** The float16 that is nearest to a float32, in an int32's low 16 bits. The high bits may be anything. */
  | Producer<"encodeFloat16", [value: IrValue]>
  /** On an int32 or uint32 array, and otherwise as `atomicAdd`. */
  | (Producer<"atomicMin" | "atomicMax", [index: IrValue, guard: IrValue, value: IrValue]> & {
      readonly array: ArraySlot;
    })
  /** Stores `value` if and only if the element is `expected`, and is otherwise as `atomicAdd`. */
  | (Producer<"compareExchange", [index: IrValue, guard: IrValue, expected: IrValue, value: IrValue]> & {
      readonly array: ArraySlot;
    });

/** What comes with `KernelFeatures.dotLength` or `byteWindows`. */
export type PackedValue =
  /** `count` neighbouring int8 or uint8 elements in one int32, the first lowest, each widened to its share of the bits. */
  | (Producer<"loadPacked", [index: IrValue, guard: IrValue]> & { readonly array: ArraySlot; readonly count: 2 | 4 })
  /** `addend` plus the products of the `count` fields of two int32 values. Only fields of 8 bits can be `unsigned`. */
  | (Producer<"dot", [left: IrValue, right: IrValue, addend: IrValue]> & {
      readonly count: 2 | 4;
      readonly unsigned: boolean;
    });

/** What a program with a `workgroupSize` may use. */
export type WorkgroupValue =
  /** The invocation's int32 position in its workgroup. */
  | Producer<"localIndex", []>
  /** Which of `VectorTarget.threads` runs the workgroup. No two that run at one time have the same. */
  | Producer<"threadIndex", []>
  /** A power of two. A workgroup's invocations form subgroups of this many, in the order of their `localIndex`. */
  | Producer<"subgroupSize", []>
  /** `value` as the invocation at position `source` of this subgroup has it. The whole subgroup executes it together. */
  | Producer<"shuffle", [value: IrValue, source: IrValue]>;

export type AddedStatement =
  /** Every invocation of the workgroup arrives here before any goes on, and then sees all that the others stored. */
  | Instruction<"barrier", []>
  /**
   * Loads the 1, 2 or 4 int32 words that start at the element `index`, whose address is a multiple of their length.
   * Each of `results` is a `bound` value, in scope to the end of the block.
   */
  | (Instruction<"loadWords", [index: IrValue]> & { readonly array: ArraySlot; readonly results: readonly IrValue[] })
  /** The reverse of `loadWords`. */
  | (Instruction<"storeWords", [index: IrValue, ...words: IrValue[]]> & { readonly array: ArraySlot });

/** A value that is no statement: the statement that lists it defines it. */
export type BoundValue = Producer<"bound", []>;

/** The two types by which the statements of one IR refer to each other. */
export interface IrLevel {
  readonly value: unknown;
  readonly statement: unknown;
}

/** Each of the statements `S`, with operands and blocks that may be anything of `Level`. */
export type Widened<S, Level extends IrLevel> = S extends unknown
  ? {
      readonly [K in keyof S]: K extends "operands" | "results"
        ? Each<S[K], Level["value"]>
        : K extends "index"
          ? Level["value"]
          : K extends "body" | "otherwise"
            ? readonly Level["statement"][]
            : S[K];
    }
  : never;

type Each<List, Item> = { readonly [Position in keyof List]: Item };

export type AddedValue = OptionalValue | PackedValue | WorkgroupValue | BoundValue;

interface ExtendedLevel {
  readonly value: ExtendedValue;
  readonly statement: ExtendedStatement;
}

/** As `IrValue`, with what a backend can opt into. Later releases add members, which no backend gets unasked. */
export type ExtendedValue = Widened<IrValue | AddedValue, ExtendedLevel>;

/** As `IrStatement`, with what a backend can opt into. */
export type ExtendedStatement = Widened<IrStatement | AddedValue | AddedStatement, ExtendedLevel>;

/** An array that the invocations of one workgroup share. It starts with any contents. */
export interface SharedArray extends ArraySlot {
  readonly length: number;
}

/** As `KernelProgram`, with what a backend can opt into. */
export interface ExtendedProgram extends Omit<KernelProgram, "uniforms" | "body"> {
  /** Where given, each point of the grid is a workgroup: this many invocations run `body`, with one `gridIndex`. */
  readonly workgroupSize?: number;
  /** Their indices follow those of `arrays`. A launch does not supply them. */
  readonly sharedArrays?: readonly SharedArray[];
  readonly uniforms: readonly ExtendedValue[];
  readonly body: readonly ExtendedStatement[];
}
