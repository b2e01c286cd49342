// The instructions that C has an operator for, and the library's functions for the vector IR's others. Integers add,
// multiply and shift left as unsigned values, since only those wrap in C.

import type { Node } from "@halyard/vectoriser";
import { type Expression, grouped, integer } from "./expressions.ts";

/** How an instruction is written. Its operands come as the types that it `takes`. */
export interface Form {
  readonly takes: readonly string[];
  readonly gives: string;
  print(operands: readonly Expression[], node: Node): Omit<Expression, "type">;
}

const ARITHMETIC = { add: "+", sub: "-", mul: "*" };
const BITS = { and: "&", or: "|", xor: "^" };
const EQUALITIES = { eq: "==", ne: "!=" };
const ORDERS = { lt: "<", le: "<=", gt: ">", ge: ">=" };

function form(takes: readonly string[], gives: string, write: (...operands: string[]) => string): Form {
  return { takes, gives, print: (operands) => ({ text: write(...operands.map(grouped)), isCompound: true }) };
}

/** An entry for each symbol, named by `pattern` with the operation's name in the place of its star. */
function infix(pattern: string, symbols: Record<string, string>, type: string, gives = type): [string, Form][] {
  return Object.entries(symbols).map(([name, symbol]) => [
    pattern.replace("*", name),
    form([type, type], gives, (left, right) => `${left} ${symbol} ${right}`),
  ]);
}

/** The count is taken modulo the width. */
function shift(symbol: string, type: string, countType: string): Form {
  const most = type.includes("64") ? 63 : 31;
  return {
    takes: [type, countType],
    gives: type,
    print(operands, node) {
      const [value, count] = operands.map(grouped);
      const known = node.operands[1]?.constant;
      return {
        text: `${value} ${symbol} ${known === undefined ? `(${count} & ${most})` : known & most}`,
        isCompound: true,
      };
    },
  };
}

function shifts(prefix: string, signed: string, unsigned: string, suffix = ""): [string, Form][] {
  const count = (type: string) => (suffix ? type : "u32");
  return [
    [`${prefix}.shl${suffix}`, shift("<<", unsigned, count(unsigned))],
    [`${prefix}.shr_u${suffix}`, shift(">>", unsigned, count(unsigned))],
    [`${prefix}.shr_s${suffix}`, shift(">>", signed, count(signed))],
  ];
}

function integers(prefix: string, signed: string, unsigned: string): [string, Form][] {
  return [
    ...infix(`${prefix}.*`, ARITHMETIC, unsigned),
    ...infix(`${prefix}.*`, EQUALITIES, unsigned, signed),
    ...infix(`${prefix}.*_s`, ORDERS, signed),
    ...infix(`${prefix}.*_u`, ORDERS, unsigned, signed),
    // The divisor is never 0, nor -1 under the least dividend.
    ...infix(`${prefix}.*_s`, { div: "/" }, signed),
    ...infix(`${prefix}.*_u`, { div: "/" }, unsigned),
    ...shifts(prefix, signed, unsigned),
    [`${prefix}.neg`, form([unsigned], unsigned, (value) => `-(${value})`)],
  ];
}

function floats(type: string, mask: string): [string, Form][] {
  return [
    ...infix(`${type}.*`, { ...ARITHMETIC, div: "/" }, type),
    ...infix(`${type}.*`, { ...EQUALITIES, ...ORDERS }, type, mask),
    [`${type}.neg`, form([type], type, (value) => `-(${value})`)],
  ];
}

function primary(takes: readonly string[], gives: string, write: (node: Node, ...operands: string[]) => string): Form {
  return { takes, gives, print: (operands, node) => ({ text: write(node, ...operands.map(grouped)) }) };
}

const OPERATORS = new Map<string, Form>([
  ...integers("i32", "i32", "u32"),
  ...infix("i32.*", BITS, "u32"),
  ["i32.eqz", form(["any"], "i32", (value) => `!${value}`)],
  ["select", form(["u32", "u32", "any"], "u32", (yes, no, condition) => `${condition} ? ${yes} : ${no}`)],
  ...infix("v.*", BITS, "u32v"),
  ["v.not", form(["u32v"], "u32v", (value) => `~${value}`)],
  ["v.andnot", form(["u32v", "u32v"], "u32v", (left, right) => `${left} & ~${right}`)],
  ...integers("i32v", "i32v", "u32v"),
  ...integers("i64v", "i64v", "u64v"),
  // These have a count for each lane.
  ...shifts("i32v", "i32v", "u32v", "_each"),
  ...shifts("i64v", "i64v", "u64v", "_each"),
  ...floats("f32v", "i32v"),
  ...floats("f64v", "i64v"),
  ["i32v.extract_lane", primary(["u32v"], "u32", ({ immediates }, vector) => `(${vector})[${immediates[0]}]`)],
  [
    "element",
    {
      takes: ["any", "u32"],
      gives: "any",
      print: ([array, root], { immediates: [offset = 0] }) => ({
        text: `${array?.text} + at(${root?.text}, ${integer(offset, "i32").text})`,
        isCompound: true,
      }),
    },
  ],
  ["table", primary([], "any", ({ immediates }) => `(const u8[]){${immediates.join(", ")}}`)],
]);

/** The library's names for the instructions whose own would not do. */
const RENAMED: Record<string, string> = {
  "v.bitselect": "blend",
  "v.any_true": "any_lane",
  "i32v.all_true": "all_lanes",
  "i32v.splat": "splat_u32",
  "i32v.min_s": "min_i32",
  "i32v.max_s": "max_i32",
  "i32v.max_u": "max_u32",
};

/** An operator's form, or else the name of a function: "f32v.sqrt" is `sqrt_f32`. */
export function formOrName(opcode: string): Form | string {
  return OPERATORS.get(opcode) ?? RENAMED[opcode] ?? opcode.replace(/^(\w+)v\.(\w+)$/, "$2_$1");
}
