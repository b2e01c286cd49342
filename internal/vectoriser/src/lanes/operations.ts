// The IR's pure operations on lanes. Each keeps what it can of its operands' uniform and linear forms.

import { type ExtendedValue, isFloat, type ValueType } from "@halyard/core/plugin";
import type { Code } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import { at } from "../lists.ts";
import { applyMath, type MathFunction } from "../math/functions.ts";
import {
  blend,
  fromScalar,
  fromVectors,
  isInteger32,
  isTrue,
  isWide,
  type Lanes,
  narrow,
  SHAPES,
  signOf,
  vectorOf,
} from "./lanes.ts";
import { addLinear, fromLinear, type Linear, linearOf, scaleLinear } from "./linear.ts";

/** A value that depends on its operands alone. */
export type Operation = Exclude<
  ExtendedValue,
  | { op: "constant" | "scalar" | "gridIndex" | "loopIndex" | "get" | "bound" | "loadChannel" }
  | { op: "localIndex" | "threadIndex" | "subgroupSize" | "shuffle" }
  | { array: unknown }
>;

/** What an operation does, apart from its operands. `unsigned` is a `dot`'s. */
type Operator = Pick<Operation, "op" | "type"> & { readonly unsigned?: boolean };

export function operate(code: Code, operator: Operator, operands: readonly Lanes[]): Lanes {
  const { op, type } = operator;
  const [left, right] = [at(operands, 0), at(operands, 1)];
  const converts = op === "cast" || op === "bitcast";
  if (converts && isInteger32(type) && isInteger32(left.type)) return { ...left, type };
  if (op === "and" && type === "bool" && (isTrue(left) || isTrue(right))) return isTrue(left) ? right : left;
  const uniform = operands.every((operand) => operand.scalar);
  const linear = isInteger32(type) ? linearResult(code, op, left, right) : undefined;
  if (linear && uniform) return fromLinear(code, type, linear);
  const scalar = uniform && !isWide(type) ? scalarResult(code, op, operands) : undefined;
  if (scalar) return fromScalar(code, type, scalar);
  return { ...fromVectors(code, type, vectorResult(code, operator, operands), uniform), linear };
}

function linearResult(code: Code, op: Operation["op"], left: Lanes, right: Lanes): Linear | undefined {
  const scaled = (lanes: Lanes, factor: Node) => scaleLinear(code, linearOf(code, lanes), factor);
  switch (op) {
    case "add":
      return addLinear(code, linearOf(code, left), linearOf(code, right));
    case "sub":
      return addLinear(code, linearOf(code, left), scaled(right, code.i32(-1)));
    case "neg":
      return scaled(left, code.i32(-1));
    case "mul":
      return right.scalar ? scaled(left, right.scalar) : left.scalar && scaled(right, left.scalar);
    case "shl":
      return right.scalar?.constant === undefined ? undefined : scaled(left, code.i32(1 << right.scalar.constant));
    default:
      return undefined;
  }
}

/** What indices and guards are made of stays in scalar registers while it is uniform. */
function scalarResult(code: Code, op: Operation["op"], operands: readonly Lanes[]): Node | undefined {
  if (operands.some(({ type }) => isFloat(type) || isWide(type))) return undefined;
  const [a, b, c] = operands.map(({ scalar }) => scalar) as [Node, Node, Node];
  const { type } = at(operands, 0);
  switch (op) {
    case "and":
    case "or":
    case "xor":
    case "shl":
    case "eq":
    case "ne":
      return code.op(`i32.${op}`, a, b);
    case "shr":
    case "lt":
    case "le":
    case "gt":
    case "ge":
      return code.op(`i32.${op}_${signOf(type)}`, a, b);
    case "min":
    case "max":
      return code.op("select", a, b, code.op(`i32.${op === "min" ? "lt" : "gt"}_${signOf(type)}`, a, b));
    case "not":
      return code.op("i32.xor", a, type === "bool" ? 1 : -1);
    case "select":
      return code.op("select", b, c, a);
    case "div":
    case "rem":
      return type === "uint32" ? divideUnsigned(code, op, a, b) : undefined;
    default:
      return undefined;
  }
}

function divideUnsigned(code: Code, op: "div" | "rem", dividend: Node, divisor: Node): Node {
  const shift = Math.log2(divisor.constant ?? 0);
  if (Number.isInteger(shift)) {
    return op === "div" ? code.op("i32.shr_u", dividend, shift) : code.op("i32.and", dividend, 2 ** shift - 1);
  }
  // Dividing by 1 gives what the kernel IR wants of dividing by 0.
  const safe = divisor.constant ? divisor : code.op("select", divisor, 1, divisor);
  const quotient = code.op("i32.div_u", dividend, safe);
  return op === "div" ? quotient : code.op("i32.sub", dividend, code.op("i32.mul", quotient, safe));
}

function vectorResult(
  code: Code,
  { op, type, unsigned = false }: Operator,
  operands: readonly Lanes[],
): readonly Node[] {
  const [left, right] = [at(operands, 0), at(operands, 1)];
  const each = (compute: (a: Node, b: Node, half: number) => Node | undefined) =>
    left.vectors.map((vector, half) => compute(vector, at((right ?? left).vectors, half), half) ?? lacking(op));
  const { machine } = code;
  const third = (half: number) => at(at(operands, 2).vectors, half);
  const shape = SHAPES[left.type];
  const floatShape = isWide(left.type) ? "f64v" : "f32v";
  const known = isWide(type) ? undefined : right?.scalar?.constant;
  switch (op) {
    case "bitcast":
      return left.vectors;
    case "cast":
      return machine.cast(code, left.type, type, left.vectors);
    case "select":
      return blend(code, vectorOf(left), right.vectors, at(operands, 2).vectors);
    case "not":
      return each((a) => code.op("v.not", a));
    case "abs":
      return signOf(type) === "u" ? left.vectors : each((a) => code.op(`${shape}.abs`, a));
    case "neg":
      return each((a) => code.op(`${shape}.neg`, a));
    case "floor":
    case "ceil":
    case "trunc":
    case "sqrt":
      return each((a) => code.op(`${floatShape}.${op}`, a));
    case "round":
      return each((a) => code.op(`${floatShape}.nearest`, a));
    case "exp":
    case "log":
    case "sin":
    case "cos":
    case "tanh":
      return each((a) => applyMath(code, op, floatShape, a));
    case "add":
    case "sub":
    case "mul":
      return each((a, b) => code.op(`${shape}.${op}`, a, b));
    case "and":
    case "or":
    case "xor":
      return each((a, b) => code.op(`v.${op}`, a, b));
    case "shl":
    case "shr":
      return each((a, b) => machine.shift(code, op, type, a, right.scalar ?? b));
    case "div":
    case "rem":
      if (isFloat(type)) {
        return op === "rem" ? inFloat64(code, "fmod", left, right) : each((a, b) => code.op(`${floatShape}.div`, a, b));
      }
      return each((a, b) =>
        code.expand(
          `${op} ${type}`,
          (own, x, y) => machine.divide(own, op, type, x, y, own === code ? known : undefined),
          a,
          b,
        ),
      );
    case "pow":
      return inFloat64(code, isWide(type) ? "pow64" : "pow32", left, right);
    case "min":
    case "max":
      return each((a, b) => {
        if (!isFloat(type)) return machine.integerExtreme(code, op, type, a, b);
        const pick = (first: Node, second: Node) => code.op(`${floatShape}.p${op}`, first, second);
        // Between 0 and -0 the instruction takes its first operand. Unless a constant settles that, it takes both orders.
        if (known === 0) return op === "min" ? pick(a, b) : pick(b, a);
        if (known !== undefined && known << 1 !== 0) return pick(a, b);
        return code.op(op === "min" ? "v.or" : "v.and", pick(a, b), pick(b, a));
      });
    case "eq":
    case "ne":
    case "lt":
    case "le":
    case "gt":
    case "ge": {
      const masks = each((a, b) =>
        isFloat(left.type) ? code.op(`${floatShape}.${op}`, a, b) : machine.compareIntegers(code, op, left.type, a, b),
      );
      return isWide(left.type) ? [narrow(code, masks)] : masks;
    }
    case "multiplyAdd":
      return each((a, b, half) => machine.multiplyAdd?.(code, type, a, b, third(half)));
    case "dot":
      return each((a, b) => machine.dot?.(code, a, b, third(0), unsigned));
    case "decodeFloat16":
      return each((a) => machine.decodeFloat16?.(code, a));
    case "encodeFloat16":
      return each((a) => machine.encodeFloat16?.(code, a));
    case "countOneBits":
    case "countLeadingZeros":
    case "mulHigh":
      return lacking(op);
  }
}

/** For an operation that core gives only to a backend that asks for it. */
export function lacking(op: string): never {
  throw new Error(`the machine has no ${op}, so its kernelFeatures must not ask for it`);
}

/** Applies a function of float64 pairs to floats of either width. */
function inFloat64(code: Code, name: MathFunction, left: Lanes, right: Lanes): readonly Node[] {
  const convert = (from: ValueType, to: ValueType, vectors: readonly Node[]) =>
    from === to ? vectors : code.machine.cast(code, from, to, vectors);
  const rights = convert(right.type, "float64", right.vectors);
  const halves = convert(left.type, "float64", left.vectors).map((half, index) =>
    applyMath(code, name, "f64v", half, at(rights, index)),
  );
  return convert("float64", left.type, halves);
}
