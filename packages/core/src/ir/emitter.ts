import type { BinaryOp, ComparisonOp, IrStatement, IrValue, ScalarSlot, UnaryOp, ValueType } from "./program.ts";
import { isBig, type Scalar } from "./types.ts";

/** Appends statements to a block. It checks nothing; a plain number becomes a constant of the type beside it. */
export class Emitter {
  block: IrStatement[] = [];

  emit<S extends IrStatement>(statement: S): S {
    this.block.push(statement);
    return statement;
  }

  /** What `fill` emits, as a block of its own. */
  nested(fill: () => void): IrStatement[] {
    const outer = this.block;
    this.block = [];
    try {
      fill();
      return this.block;
    } finally {
      this.block = outer;
    }
  }

  constant(type: ValueType, value: Scalar): IrValue {
    return this.emit({ op: "constant", type, operands: [], value: isBig(type) ? BigInt(value) : value });
  }

  scalar(scalar: ScalarSlot): IrValue {
    return this.emit({ op: "scalar", type: scalar.type, operands: [], scalar });
  }

  unary(op: UnaryOp, operand: IrValue): IrValue {
    return this.emit({ op, type: operand.type, operands: [operand] });
  }

  binary(op: BinaryOp, left: IrValue, right: IrValue | Scalar): IrValue {
    return this.emit({ op, type: left.type, operands: [left, this.#value(left.type, right)] });
  }

  compare(op: ComparisonOp, left: IrValue, right: IrValue | Scalar): IrValue {
    return this.emit({ op, type: "bool", operands: [left, this.#value(left.type, right)] });
  }

  select(condition: IrValue, yes: IrValue, no: IrValue | Scalar): IrValue {
    return this.emit({ op: "select", type: yes.type, operands: [condition, yes, this.#value(yes.type, no)] });
  }

  /** Between any two types. Whatever is not zero is true, NaN too. */
  cast(type: ValueType, operand: IrValue): IrValue {
    if (operand.type === type) return operand;
    if (operand.type === "bool") return this.select(operand, this.constant(type, 1), 0);
    if (type !== "bool") return this.emit({ op: "cast", type, operands: [operand] });
    // On bits, as a GPU's comparison may take a subnormal for zero and assume that there is no NaN.
    const tested = operand.type === "float32" ? this.binary("shl", this.bitcast("int32", operand), 1) : operand;
    return this.compare("ne", tested, 0);
  }

  bitcast(type: ValueType, operand: IrValue): IrValue {
    return operand.type === type ? operand : this.emit({ op: "bitcast", type, operands: [operand] });
  }

  #value(type: ValueType, operand: IrValue | Scalar): IrValue {
    return typeof operand === "object" ? operand : this.constant(type, operand);
  }
}
