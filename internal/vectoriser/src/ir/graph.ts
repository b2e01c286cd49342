// The vector IR: functions whose nested scopes hold instructions in single assignment.

/** Only a machine's own instructions give the last three, which are single values. */
export type NodeType = "i32" | "vector" | "i64" | "f32" | "f64";

/** An instruction with its operands, and the value that it gives. */
export interface Node {
  readonly id: number;
  /** An `Opcode`, a `StructuralOpcode`, or one of the machine's own. */
  readonly opcode: string;
  readonly type: NodeType | undefined;
  readonly immediates: readonly number[];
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
  readonly type: NodeType;
  readonly index: number;
}

export interface VectorFunction {
  /** For readers: several functions may have the same. */
  readonly name: string;
  readonly parameters: readonly NodeType[];
  readonly results: readonly NodeType[];
  /** The parameters, then the mutable locals. */
  readonly locals: readonly NodeType[];
  readonly body: Scope;
  /** Above every node's id. */
  readonly nodeCount: number;
}
