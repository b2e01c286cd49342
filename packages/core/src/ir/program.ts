// The kernel IR as backends get it: typed, structured and in single assignment, over flat arrays and scalars.
// Shapes, strides and bounds checks are already plain arithmetic in it.

import type { DType } from "../base/dtype.ts";
import type { ImageFormat } from "../base/image-format.ts";

/** What arithmetic is done in. The 64-bit types need the device's `kernelDTypes`. */
export type ValueType = "bool" | "int32" | "uint32" | "float32" | "int64" | "uint64" | "float64";

interface Slot<Kind extends string> {
  readonly kind: Kind;
  /** Its position in the signature's list of this kind, and so in a launch's. */
  readonly index: number;
  /** Made from the user's name, so it is any text: a printer must derive its own identifier. */
  readonly name: string;
}

/** A value that each launch supplies: a user's scalar, or a size or stride. */
export interface ScalarSlot extends Slot<"scalar"> {
  readonly type: ValueType;
}

/** A flat array. 8- and 16-bit integers load as int32 and store their low bits; float16 loads as float32. */
export interface ArraySlot extends Slot<"array"> {
  /** Outside native kernels never bool or bfloat16, and float16 only with `KernelFeatures.float16`. */
  readonly dtype: DType;
  readonly writable: boolean;
}

/** A native image, either read or written. Only a device with `createImage` gets these. */
export interface ImageSlot extends Slot<"image"> {
  readonly format: ImageFormat;
  readonly writable: boolean;
}

/** What a launch supplies. */
export interface KernelSignature {
  /** The user's name for the kernel: any text. */
  readonly name: string;
  readonly arrays: readonly ArraySlot[];
  readonly images: readonly ImageSlot[];
  readonly scalars: readonly ScalarSlot[];
}

/** What one grid point does. Every slot is used, and at least one is written. */
export interface KernelProgram extends KernelSignature {
  /** The length of each launch's grid. */
  readonly gridRank: 1 | 2 | 3;
  /**
   * The last size of every launch's grid. Core may give it with `KernelFeatures.fastCompile`, where the grid has several
   * axes and that size is at most 8, so that a backend can vectorise along another.
   */
  readonly shortAxisSize?: number;
  /** Values made of constants and scalars alone, and so the same at every point. They come before `body`. */
  readonly uniforms: readonly IrValue[];
  readonly body: readonly IrStatement[];
}

/**
 * Of the operand's type. Integer `neg` and `abs` wrap. `not` is bitwise, and logical on a bool. `round` takes ties to
 * even. From `floor` on they are for float32 and float64.
 */
export type UnaryOp =
  "neg" | "abs" | "not" | "floor" | "ceil" | "trunc" | "round" | "sqrt" | "exp" | "log" | "sin" | "cos" | "tanh";

/**
 * Both operands have the result's type, and none of these traps. Integers wrap. Integer `div` and `rem` truncate, with
 * x / 0 = x, x % 0 = 0, MIN / -1 = MIN and MIN % -1 = 0. Float `rem` is C's `fmod`. A shift takes its count modulo the
 * width, and `shr` is arithmetic for signed types. `and`, `or` and `xor` also take bools. `pow` is for floats.
 * `min` and `max` of a NaN may give anything. `pow` is as in C.
 */
export type BinaryOp =
  "add" | "sub" | "mul" | "div" | "rem" | "min" | "max" | "pow" | "and" | "or" | "xor" | "shl" | "shr";

/** Two operands of one type give a bool. Bools take only `eq` and `ne`. */
export type ComparisonOp = "eq" | "ne" | "lt" | "le" | "gt" | "ge";

/** A mutable local, in scope from its `declare` to the end of that block. */
export interface IrVariable {
  readonly type: ValueType;
}

export interface Instruction<Op extends string, Operands extends readonly unknown[]> {
  readonly op: Op;
  readonly operands: Readonly<Operands>;
}

export interface Producer<Op extends string, Operands extends readonly unknown[]> extends Instruction<Op, Operands> {
  readonly type: ValueType;
}

/**
 * A value, known by its object's identity. It is computed where it stands as a statement, exactly once in the program,
 * and is in scope from there to the end of that block. A `loopIndex` alone is no statement: its loop defines it.
 *
 * Memory operations have a bool `guard`, which is the constant true where core has proved the access in range. Where
 * it is true, the int32 `index` is inside the array. Where it is false the index is anything, a load or an atomic gives
 * zero, and memory must not change.
 */
export type IrValue =
  /** In the form of `Launch.scalars`. A float32 is already rounded; floats may be NaN, infinite or -0. */
  | (Producer<"constant", []> & { readonly value: number | bigint })
  | (Producer<"scalar", []> & { readonly scalar: ScalarSlot })
  /** The point's int32 position along `grid[axis]`. */
  | (Producer<"gridIndex", []> & { readonly axis: number })
  | Producer<"loopIndex", []>
  | Producer<UnaryOp, [operand: IrValue]>
  | Producer<BinaryOp, [left: IrValue, right: IrValue]>
  | Producer<ComparisonOp, [left: IrValue, right: IrValue]>
  | Producer<"select", [condition: IrValue, yes: IrValue, no: IrValue]>
  /**
   * To another type, neither being bool. Between integers it wraps, extending by the source's sign. To a float it
   * rounds once, to nearest even. From a float to an integer it truncates and saturates, and NaN gives 0.
   */
  | Producer<"cast", [operand: IrValue]>
  /** To another type of the same width, neither being bool. */
  | Producer<"bitcast", [operand: IrValue]>
  | (Producer<"get", []> & { readonly variable: IrVariable })
  | (Producer<"load", [index: IrValue, guard: IrValue]> & { readonly array: ArraySlot })
  /** On an int32 or uint32 array. Gives the value before, and takes effect even if nothing uses that. */
  | (Producer<"atomicAdd", [index: IrValue, guard: IrValue, value: IrValue]> & { readonly array: ArraySlot })
  /** One float32 channel of a pixel. */
  | (Producer<"loadChannel", [y: IrValue, x: IrValue, guard: IrValue]> & {
      readonly image: ImageSlot;
      readonly channel: number;
    });

/** One step of a block. */
export type IrStatement =
  | IrValue
  | (Instruction<"store", [index: IrValue, guard: IrValue, value: IrValue]> & { readonly array: ArraySlot })
  /** One float32 for each channel of the format, already rounded to a value that the format holds exactly. */
  | (Instruction<"storePixel", [y: IrValue, x: IrValue, guard: IrValue, ...channels: IrValue[]]> & {
      readonly image: ImageSlot;
    })
  | (Instruction<"declare", [initial: IrValue]> & { readonly variable: IrVariable })
  | (Instruction<"set", [value: IrValue]> & { readonly variable: IrVariable })
  | (Instruction<"when", [condition: IrValue]> & {
      readonly body: readonly IrStatement[];
      readonly otherwise: readonly IrStatement[];
    })
  /** Counts `index` from the int32 `start` up to, not including, `end`. */
  | (Instruction<"loop", [start: IrValue, end: IrValue]> & {
      readonly index: IrValue;
      readonly body: readonly IrStatement[];
    })
  /** Leaves the innermost loop, also from inside a `when`. */
  | Instruction<"breakIf", [condition: IrValue]>;
