// The IR's arithmetic in C, where signed overflow, division by zero, wide shifts and casts out of range are undefined.

import { rangeOf } from "../../base/elements.ts";
import { HalyardError, unreachable } from "../../base/error.ts";
import type { ExtendedValue } from "../../ir/extended.ts";
import type { StatementOf } from "../../ir/nodes.ts";
import type { BinaryOp, ComparisonOp, IrValue, UnaryOp, ValueType } from "../../ir/program.ts";
import { bitsOf, isFloat, isSigned, unsignedOf } from "../../ir/types.ts";
import type { ExtendedArithmetic } from "./dialect.ts";
import type { SourceWriter } from "./source-writer.ts";
import { call, infix, prefix } from "./syntax.ts";

type Arithmetic = StatementOf<UnaryOp | BinaryOp | ComparisonOp | "cast">;

const COMPARISONS = { eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" } as const;
const OPERATORS = { add: "+", sub: "-", mul: "*", div: "/", rem: "%", shl: "<<", shr: ">>" } as const;
const BITWISE = { and: "&", or: "|", xor: "^" } as const;
const LOGICAL = { and: "&&", or: "||", xor: "!=" } as const;
const C_MATH_NAMES: { readonly [op: string]: string } = {
  abs: "fabs",
  round: "rint",
  rem: "fmod",
  min: "fmin",
  max: "fmax",
};

/** The expression for `value`, given those of its operands. */
export function printOperation(value: Arithmetic, operands: readonly string[], writer: SourceWriter): string {
  const own = writer.dialect.operations?.[value.op];
  const printed = typeof own === "string" ? call(own, ...operands) : own?.(operands, value as IrValue, writer);
  return printed ?? printInC(value, operands, writer);
}

/** As `printOperation`, for an operation that the backend has asked for. */
export function printExtended(
  value: StatementOf<ExtendedArithmetic>,
  operands: readonly string[],
  writer: SourceWriter,
): string {
  const own = writer.dialect.extendedOperations?.[value.op];
  const printed = typeof own === "string" ? call(own, ...operands) : own?.(operands, value as ExtendedValue, writer);
  if (printed !== undefined) return printed;
  return value.op === "multiplyAdd"
    ? callMath("fma", value.type, operands, writer)
    : lacking(`extendedOperations.${value.op}`);
}

export function lacking(member: string): never {
  throw new HalyardError("UNSUPPORTED", `the kernel needs the dialect's ${member}, which it does not have`);
}

function callMath(name: string, type: ValueType, operands: readonly string[], writer: SourceWriter): string {
  return call(name + (type === "float32" && !writer.dialect.overloadsMath ? "f" : ""), ...operands);
}

function printInC(value: Arithmetic, operands: readonly string[], writer: SourceWriter): string {
  const { op, type } = value;
  const [a = "", b = ""] = operands;
  const right = value.operands[1];
  const constant = right?.op === "constant" && !isFloat(right.type) ? BigInt(right.value) : undefined;
  const helper = (result: () => string) =>
    writer.callHelper(`${op}_${type}`, type, type, operands, () => `return ${result()};`);
  const math = () => callMath(C_MATH_NAMES[op] ?? op, type, operands, writer);
  const overflows = isSigned(type) && !writer.dialect.wrapsSigned;

  switch (op) {
    case "eq":
    case "ne":
    case "lt":
    case "le":
    case "gt":
    case "ge":
      return infix(a, COMPARISONS[op], b);
    case "and":
    case "or":
    case "xor":
      return infix(a, (type === "bool" ? LOGICAL : BITWISE)[op], b);
    case "not":
      return prefix(type === "bool" ? "!" : "~", a);
    case "add":
    case "sub":
    case "mul":
      return overflows ? helper(() => wrapping("a", OPERATORS[op], "b", type, writer)) : infix(a, OPERATORS[op], b);
    case "neg":
      if (overflows) return helper(() => negated("a", type, writer));
      return isFloat(type) || isSigned(type) ? prefix("-", a) : infix(writer.literal(type, 0), "-", a);
    case "abs":
      if (isFloat(type)) return math();
      if (!isSigned(type)) return a;
      return helper(() => writer.select(`a < ${writer.literal(type, 0)}`, negated("a", type, writer), "a"));
    case "min":
    case "max":
      return isFloat(type) ? math() : helper(() => writer.select(op === "min" ? "a < b" : "a > b", "a", "b"));
    case "div":
    case "rem":
      if (isFloat(type)) return op === "div" ? infix(a, "/", b) : math();
      if (constant !== undefined && constant !== 0n && constant !== -1n) return infix(a, OPERATORS[op], b);
      return helper(() => infix("a", OPERATORS[op], safeDivisor(type, writer)));
    case "shl":
    case "shr":
      return shifted(a, OPERATORS[op], constant ?? b, type, writer);
    case "cast": {
      const from = value.operands[0].type;
      return isFloat(from) && !isFloat(type) ? saturated(a, from, type, writer) : writer.convert(a, type);
    }
    case "floor":
    case "ceil":
    case "trunc":
    case "round":
    case "sqrt":
    case "exp":
    case "log":
    case "sin":
    case "cos":
    case "tanh":
    case "pow":
      return math();
    default:
      return unreachable(op);
  }
}

function wrapping(left: string, operator: string, right: string, type: ValueType, writer: SourceWriter): string {
  const unsigned = unsignedOf(type);
  return writer.convert(infix(writer.convert(left, unsigned), operator, writer.convert(right, unsigned)), type);
}

function negated(value: string, type: ValueType, writer: SourceWriter): string {
  return wrapping(writer.literal(type, 0), "-", value, type, writer);
}

/** Dividing by 1 instead gives just what the IR asks of x / 0, x % 0, MIN / -1 and MIN % -1. */
function safeDivisor(type: ValueType, writer: SourceWriter): string {
  const equals = (name: string, value: bigint) => infix(name, "==", writer.literal(type, value));
  const traps = isSigned(type)
    ? infix(equals("b", 0n), "||", infix(equals("a", rangeOf(type)[0]), "&&", equals("b", -1n)))
    : equals("b", 0n);
  return writer.select(traps, writer.literal(type, 1), "b");
}

function shifted(value: string, operator: string, count: string | bigint, type: ValueType, writer: SourceWriter) {
  const mask = BigInt(bitsOf(type) - 1);
  const masked =
    typeof count === "bigint"
      ? writer.literal("uint32", count & mask)
      : infix(type === "uint32" ? count : writer.convert(count, "uint32"), "&", writer.literal("uint32", mask));
  if (operator === ">>" || !isSigned(type)) return infix(value, operator, masked);
  return writer.convert(infix(writer.convert(value, unsignedOf(type)), operator, masked), type);
}

function saturated(value: string, from: ValueType, to: ValueType, writer: SourceWriter): string {
  return writer.callHelper(`cast_${from}_${to}`, from, to, [value], () => {
    // `min` and `max + 1` are 0 or powers of two, which both float types hold exactly.
    const [min, max] = rangeOf(to);
    return `if (a != a) { return ${writer.literal(to, 0)}; }
      if (a <= ${writer.literal(from, min)}) { return ${writer.literal(to, min)}; }
      if (a >= ${writer.literal(from, max + 1n)}) { return ${writer.literal(to, max)}; }
      return ${writer.convert("a", to)};`;
  });
}
