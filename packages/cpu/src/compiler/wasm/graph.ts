// A function between building and encoding: nested scopes of instructions in single assignment.

import type { Instruction, WasmType } from "./opcodes.ts";

/** An instruction with its operands, and the value that it gives. */
export interface Node extends Instruction {
  readonly id: number;
  readonly operands: readonly Node[];
  readonly scope: Scope;
  /**
   * A `literal` is written again at each use. A `pure` node may move, and a `read` may not. All three are dropped if
   * nothing uses them, which an `effect` never is.
   */
  readonly kind: "literal" | "pure" | "read" | "effect";

  /** The value of an i32 constant. */
  readonly constant?: number;
  /** The bodies of a block, loop or `if`. */
  readonly bodies?: readonly Scope[];
  /** The scope that a branch leaves, or repeats if that is a loop's. */
  readonly target?: Scope;
}

/** A function's body, or that of a block, loop or `if` in it. */
export interface Scope {
  readonly nodes: Node[];
  /** How many loops enclose its nodes. */
  readonly loopDepth: number;
  /** Whether it is still being built, and so its nodes can be used. */
  open: boolean;
}

/** A mutable local. */
export interface Local {
  readonly type: WasmType;
  readonly index: number;
}

export interface WasmFunction {
  readonly parameters: readonly WasmType[];
  readonly results: readonly WasmType[];
  /** The parameters, then the mutable locals. */
  readonly locals: readonly WasmType[];
  readonly body: Scope;
  /** Above every node's id. */
  readonly nodeCount: number;
}
