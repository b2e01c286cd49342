import type { Emitter } from "../../ir/emitter.ts";
import { evaluatorOf } from "../../ir/evaluate.ts";
import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import { OPERATIONS } from "../../ir/operations.ts";
import type { BinaryOp } from "../../ir/program.ts";
import { rewrite, withOperands } from "../../ir/rewrite.ts";
import { isFloat, type Scalar } from "../../ir/types.ts";
import { constantOf, guardOf, isValue } from "../../ir/walk.ts";

function fold(value: Node, out: Emitter): Node | undefined {
  if (value.operands.length === 0 || !value.operands.every((operand) => operand.op === "constant")) return undefined;
  const scalars = value.operands.map(constantOf) as [Scalar, Scalar, Scalar];
  const result = evaluatorOf(value)?.(...scalars);
  // A constant does not keep a NaN's bits.
  if (result === undefined || (value.op === "bitcast" && Number.isNaN(result))) return undefined;
  return out.constant(value.type, result);
}

function binary(op: BinaryOp, left: Node, right: Node, out: Emitter): Node {
  return simplifyValue({ op, type: left.type, operands: [left, right] }, out);
}

/** The exponent, if `value` is a power of two whose reciprocal is a normal float32 too. */
function exponentOfTwo(value: number): number | undefined {
  const exponent = Math.round(Math.log2(value));
  return 2 ** exponent === value && Math.abs(exponent) < 127 ? exponent : undefined;
}

/** Only rules that keep every result, also for NaN, infinities and -0. */
function floatRule(op: string, left: Node, right: number, out: Emitter): Node | undefined {
  if (right === 1 && (op === "mul" || op === "div")) return left;
  if (op === "sub" && Object.is(right, 0)) return left;
  if (op === "pow" && right === 2) return out.binary("mul", left, left);
  if (op === "div" && exponentOfTwo(right) !== undefined) return out.binary("mul", left, 1 / right);
  return undefined;
}

function integerRule(op: string, left: Node, right: Node, scalar: Scalar, out: Emitter): Node | undefined {
  const number = Number(scalar);
  if (number === 0) {
    if (op === "mul" || op === "and" || op === "rem") return right;
    if (["add", "sub", "div", "or", "xor", "shl", "shr"].includes(op)) return left;
  }
  if (number === 1) {
    if (op === "mul" || op === "div") return left;
    if (left.type === "bool" && (op === "and" || op === "or")) return op === "and" ? left : right;
  }
  const exponent = left.type === "uint32" ? exponentOfTwo(number) : undefined;
  if (exponent !== undefined && op === "div") return out.binary("shr", left, exponent);
  if (exponent !== undefined && op === "rem") return out.binary("and", left, number - 1);
  if ((op === "add" || op === "mul") && left.op === op && left.operands[1].op === "constant") {
    return binary(op, left.operands[0], binary(op, left.operands[1], right, out), out);
  }
  return undefined;
}

function algebra(value: Node, out: Emitter): Node | undefined {
  const { op, type } = value;
  const [first, second, third] = value.operands;
  if (first === undefined) return undefined;
  if (op === "select") {
    if (second === third) return second;
    return first.op === "constant" ? (first.value ? second : third) : undefined;
  }
  if (op === "bitcast" && first.op === op) return out.bitcast(type, first.operands[0]);
  if ((op === "not" || op === "neg") && first.op === op) return first.operands[0];
  if (op === "abs" && (type === "uint32" || type === "uint64")) return first;
  if (first.op === "constant" && second?.op !== "constant" && OPERATIONS[op].commutes) {
    return simplifyValue(withOperands(value, [second as Node, first]), out);
  }
  if (second?.op !== "constant" || third !== undefined) return undefined;
  return isFloat(type)
    ? floatRule(op, first, second.value as number, out)
    : integerRule(op, first, second, second.value, out);
}

function simplifyValue(value: Node, out: Emitter): Node {
  return fold(value, out) ?? algebra(value, out) ?? out.emit(value);
}

/** Whether constants show that a statement does nothing. */
function isIdle(statement: Statement): boolean {
  if (statement.op !== "loop") {
    return constantOf(statement.op === "breakIf" ? statement.operands[0] : guardOf(statement)) === 0;
  }
  const [start, end] = statement.operands.map(constantOf);
  return start !== undefined && end !== undefined && start >= end;
}

/** Folds constants, applies identities that change no result, and removes what a constant condition rules out. */
export function simplify(body: IrBlock): IrBlock {
  return rewrite(body, (statement, out) => {
    if (isIdle(statement)) return isValue(statement) ? out.constant(statement.type, 0) : undefined;
    if (isValue(statement)) return simplifyValue(statement, out);
    if (statement.op !== "when" || statement.operands[0].op !== "constant") return out.emit(statement);
    for (const inner of statement.operands[0].value ? statement.body : statement.otherwise) out.emit(inner);
    return undefined;
  });
}
