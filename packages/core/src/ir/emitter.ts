import type { FunctionOp, Node, Range, RangeKind, Region, Statement } from "./nodes.ts";
import type { ArraySlot, BinaryOp, ComparisonOp, ScalarSlot, UnaryOp, ValueType } from "./program.ts";
import { isBig, loadedType, type Scalar } from "./types.ts";

export type UnaryOperation = UnaryOp | FunctionOp | "countOneBits" | "countLeadingZeros";
export type BinaryOperation = BinaryOp | "atan2" | "mulHigh";

/** A value, or a number that stands for a constant of the type beside it. */
export type Input = Node | Scalar;

/** Something that holds one value at a time: a variable, or an element in memory. */
export interface Cell {
  get(): Node;
  set(value: Input): void;
}

/** A value for a statement to define, such as a parameter of a region. */
export function boundValue(type: ValueType): Node {
  return { op: "bound", type, operands: [] };
}

export function indexValue(): Node {
  return { op: "loopIndex", type: "int32", operands: [] };
}

/** Appends statements to a block. It checks nothing. */
export class Emitter {
  block: Statement[] = [];

  emit<S extends Statement>(statement: S): S {
    this.block.push(statement);
    return statement;
  }

  /** What `fill` emits, as a block of its own. */
  nested(fill: () => void): Statement[] {
    const outer = this.block;
    this.block = [];
    try {
      fill();
      return this.block;
    } finally {
      this.block = outer;
    }
  }

  constant(type: ValueType, value: Scalar): Node {
    const held = isBig(type) ? BigInt(value) : type === "float32" ? Math.fround(Number(value)) : value;
    return this.emit({ op: "constant", type, operands: [], value: held });
  }

  value(type: ValueType, input: Input): Node {
    return typeof input === "object" ? input : this.constant(type, input);
  }

  int(input: Input): Node {
    return this.value("int32", input);
  }

  scalar(scalar: ScalarSlot): Node {
    return this.emit({ op: "scalar", type: scalar.type, operands: [], scalar });
  }

  gridIndex(axis: number): Node {
    return this.emit({ op: "gridIndex", type: "int32", operands: [], axis });
  }

  position(op: "localIndex" | "threadIndex" | "subgroupSize"): Node {
    return this.emit({ op, type: "int32", operands: [] });
  }

  unary(op: UnaryOperation, operand: Node): Node {
    return this.emit({ op, type: operand.type, operands: [operand] } as Node);
  }

  /** Two plain numbers are int32. */
  binary(op: BinaryOperation, left: Input, right: Input): Node {
    const operands = this.#pair(left, right);
    return this.emit({ op, type: operands[0].type, operands } as Node);
  }

  readonly add = (left: Input, right: Input): Node => this.binary("add", left, right);
  readonly sub = (left: Input, right: Input): Node => this.binary("sub", left, right);
  readonly mul = (left: Input, right: Input): Node => this.binary("mul", left, right);
  readonly div = (left: Input, right: Input): Node => this.binary("div", left, right);
  readonly min = (left: Input, right: Input): Node => this.binary("min", left, right);
  readonly max = (left: Input, right: Input): Node => this.binary("max", left, right);
  readonly and = (left: Input, right: Input): Node => this.binary("and", left, right);
  readonly or = (left: Input, right: Input): Node => this.binary("or", left, right);
  readonly shl = (left: Input, right: Input): Node => this.binary("shl", left, right);
  readonly shr = (left: Input, right: Input): Node => this.binary("shr", left, right);

  compare(op: ComparisonOp, left: Input, right: Input): Node {
    return this.emit({ op, type: "bool", operands: this.#pair(left, right) });
  }

  select(condition: Node, yes: Input, no: Input): Node {
    const choices = this.#pair(yes, no);
    return this.emit({ op: "select", type: choices[0].type, operands: [condition, ...choices] });
  }

  /** Between any two types. Whatever is not zero is true, NaN too. */
  cast(type: ValueType, operand: Node): Node {
    if (operand.type === type) return operand;
    if (operand.type === "bool") return this.select(operand, this.constant(type, 1), 0);
    if (type !== "bool") return this.emit({ op: "cast", type, operands: [operand] });
    // On bits, as a GPU's comparison may take a subnormal for zero and assume that there is no NaN.
    const tested = operand.type === "float32" ? this.shl(this.bitcast("int32", operand), 1) : operand;
    return this.compare("ne", tested, 0);
  }

  bitcast(type: ValueType, operand: Node): Node {
    return operand.type === type ? operand : this.emit({ op: "bitcast", type, operands: [operand] });
  }

  load(array: ArraySlot, index: Node, guard: Input = 1): Node {
    const operands = [index, this.value("bool", guard)] as const;
    return this.emit({ op: "load", type: loadedType(array.dtype), operands, array });
  }

  store(array: ArraySlot, index: Node, value: Node, guard: Input = 1): void {
    this.emit({ op: "store", operands: [index, this.value("bool", guard), value], array });
  }

  variable(initial: Node): Cell {
    const { type } = initial;
    const variable = { type };
    this.emit({ op: "declare", operands: [initial], variable });
    return {
      get: () => this.emit({ op: "get", type, operands: [], variable }),
      set: (value) => void this.emit({ op: "set", operands: [this.value(type, value)], variable }),
    };
  }

  when(condition: Node, body: () => void, otherwise: () => void = () => {}): void {
    this.emit({ op: "when", operands: [condition], body: this.nested(body), otherwise: this.nested(otherwise) });
  }

  loop(start: Input, end: Input, body: (index: Node) => void): void {
    const operands = [this.int(start), this.int(end)] as const;
    const index = indexValue();
    this.emit({ op: "loop", operands, index, body: this.nested(() => body(index)) });
  }

  breakIf(condition: Node): void {
    this.emit({ op: "breakIf", operands: [condition] });
  }

  region(parameters: readonly Node[], body: (...parameters: Node[]) => readonly Node[]): Region {
    return { parameters, body: this.nested(() => this.emit({ op: "yield", operands: body(...parameters) })) };
  }

  /** Gives the range's results. */
  range(kind: RangeKind, operands: Range["operands"], regions: readonly Region[]): readonly Node[] {
    const terms = regions[0]?.body.at(-1)?.operands ?? [];
    const results = terms.map(({ type }) => boundValue(type));
    if (kind === "argMax" || kind === "argMin") results.push(boundValue("int32"));
    return this.emit({ op: "range", kind, operands, regions, results }).results;
  }

  #pair(left: Input, right: Input): [Node, Node] {
    const type = typeof left === "object" ? left.type : typeof right === "object" ? right.type : "int32";
    return [this.value(type, left), this.value(type, right)];
  }
}
