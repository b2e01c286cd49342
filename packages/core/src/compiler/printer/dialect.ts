import type { ExtendedProgram, ExtendedValue } from "../../ir/extended.ts";
import type {
  ArraySlot,
  BinaryOp,
  ComparisonOp,
  ImageSlot,
  IrValue,
  KernelProgram,
  ScalarSlot,
  UnaryOp,
  ValueType,
} from "../../ir/program.ts";

/**
 * How one C-like language spells a kernel. What is left out, or gives undefined, is printed as plain C with the IR's
 * exact meaning and no undefined behaviour.
 *
 * Expressions are strings, with a space on each side of every binary operator and none after a cast. They arrive
 * without parentheses and free of side effects: put one in an argument or a subscript as it is, and beside an operator
 * with `print.infix`. Statements end in their semicolon. The printer indents every line.
 */
export interface Dialect<Program extends ExtendedProgram = KernelProgram> {
  /** The name of each type that the language has. */
  readonly types: { readonly [T in ValueType]?: string };
  /** The kernel's function, and whatever declarations it needs. It follows the helper functions. */
  entryPoint(kernel: KernelParts<Program>, print: Printer): string;
  /** Gives the value before. It is a call, so that it can also stand as a statement. */
  atomicAdd(array: ArraySlot, index: string, value: string, print: Printer): string;

  /**
   * An element, widened to its value type; the default subscripts the array's name, which is right for all but float16.
   * A guarded load is the `yes` of a `select`, so where that evaluates both sides, any index must be harmless.
   */
  load?(array: ArraySlot, index: string, print: Printer): string | undefined;
  /** Statements that narrow and store a value. The printer guards them. */
  store?(array: ArraySlot, index: string, value: string, print: Printer): string | undefined;
  /** A pixel with the members x, y, z and w, guarded as a `load` is. Required for native images. */
  loadPixel?(image: ImageSlot, x: string, y: string, print: Printer): string;
  /** A statement. It gets four channels, whatever the format has. Required for native images. */
  storePixel?(image: ImageSlot, x: string, y: string, channels: readonly string[], print: Printer): string;

  // The next six are for what `kernelFeatures` ask for. A shared array is always subscripted.

  /** Arithmetic and positions. `multiplyAdd` is C's `fma` by default, and the others have no default. */
  readonly extendedOperations?: { readonly [Op in ExtendedArithmetic]?: Operation<ExtendedValue> };
  /** As `atomicAdd`. `operands` are those after the guard. */
  atomic?(
    op: "atomicMin" | "atomicMax" | "compareExchange",
    array: ArraySlot,
    index: string,
    operands: readonly string[],
    print: Printer,
  ): string;
  /** An int32 with `count` bytes, as the IR's `loadPacked`. The default subscripts the array for each. */
  loadPacked?(array: ArraySlot, index: string, count: 2 | 4, print: Printer): string;
  /** Statements that declare each of `names` as one of the int32 words. */
  loadWords?(array: ArraySlot, index: string, names: readonly string[], print: Printer): string;
  /** Statements. */
  storeWords?(array: ArraySlot, index: string, words: readonly string[], print: Printer): string;
  /** Statements that order shared arrays, and with `ordersArrays` the launch's own as well. */
  barrier?(ordersArrays: boolean): string;

  /** The first lines of the source, such as pragmas. */
  readonly preamble?: string;
  /** What follows a number. The defaults are "u", "LL", "ULL" and "f", and nothing for int32 and float64. */
  readonly literalSuffixes?: { readonly [T in ValueType]?: string };
  /** The maths functions take either float type under one name. Otherwise those for float32 end in "f". */
  readonly overloadsMath?: boolean;
  /** Signed `+`, `-` and `*` wrap in this language. Otherwise they go through the unsigned type. */
  readonly wrapsSigned?: boolean;
  /** Replaces single operations. `cast` is the IR's, which saturates. */
  readonly operations?: { readonly [Op in UnaryOp | BinaryOp | ComparisonOp | "cast"]?: Operation };

  /** The language's own conversion, for a value that `to` holds or an integer that wraps. The default is a C cast. */
  convert?(value: string, to: ValueType, print: Printer): string;
  /** Between a float and an integer of its width. The default goes through a union. */
  bitcast?(value: string, from: ValueType, to: ValueType, print: Printer): string;
  /** The default is `condition ? yes : no`. */
  select?(condition: string, yes: string, no: string, print: Printer): string;
  /** A local's declaration up to its `=`. The default is `const type name`, without `const` if it is mutable. */
  declare?(name: string, type: string, mutable: boolean): string;
  /** A helper function's head, up to its brace. The default is `static inline result name(type name, …)`. */
  functionHead?(name: string, parameters: readonly { name: string; type: string }[], result: string): string;
}

/** The name of a function to call, or what prints the operation. `value` has its type, and shows constant operands. */
export type Operation<Value = IrValue> =
  string | ((operands: readonly string[], value: Value, print: Printer) => string | undefined);

export type ExtendedArithmetic =
  | "countOneBits"
  | "countLeadingZeros"
  | "mulHigh"
  | "multiplyAdd"
  | "decodeFloat16"
  | "encodeFloat16"
  | "dot"
  | "localIndex"
  | "threadIndex"
  | "subgroupSize"
  | "shuffle";

/** What `Dialect.entryPoint` puts together. It declares every slot under `print.name(slot)`. */
export interface KernelParts<Program extends ExtendedProgram = KernelProgram> {
  readonly program: Program;
  /** The function's identifier. */
  readonly name: string;
  /** For each axis of the grid, the identifier under which `body` expects the point's, or workgroup's, int32 position. */
  readonly indices: readonly string[];
  /** Statements that need only the scalars, and come before `body`. */
  readonly uniforms: string;
  /** What one point does. It never returns, so it may stand in a loop over several points. */
  readonly body: string;
}

/**
 * What a dialect builds its text with. The printer's own identifiers are one letter and a number, perhaps with a
 * suffix (`v3`, `a0_x`), `halyard_…`, and an operation with its types (`div_int32`); all others are the dialect's.
 */
export interface Printer {
  /** A slot's identifier: unique, ASCII, and no keyword, whatever the user called it. */
  name(slot: ArraySlot | ImageSlot | ScalarSlot): string;
  /** The dialect's name for a type. Throws UNSUPPORTED where it has none. */
  type(type: ValueType): string;
  /** An exact constant. NaN and the infinities are made from a `local`, and stand only where one can. */
  literal(type: ValueType, value: number | bigint): string;
  /** A binary operation, with the parentheses that C, WGSL or a reader needs. */
  infix(left: string, operator: string, right: string): string;
  /** A unary operator or a C cast, applied to the whole operand. */
  prefix(operator: string, operand: string): string;
  call(name: string, ...operands: readonly string[]): string;
  /**
   * Names a value ahead of the current statement and its guard, to use it twice or to hide a constant from the compiler.
   * There is no current statement in a helper or in `entryPoint`.
   */
  local(type: ValueType, value: string): string;
  /** Adds a definition to the source, the first time that `name` is asked for, after those it asks for. Gives `name`. */
  helper(name: string, define: () => string): string;
}
