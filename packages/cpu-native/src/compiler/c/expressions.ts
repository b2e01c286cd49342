// C expressions that know their type, and constants in whichever type their user wants.

import { isVectorType } from "./types.ts";

export interface Expression {
  readonly text: string;
  readonly type: string;
  /** Whether it needs parentheses as an operator's operand. */
  readonly isCompound?: boolean;
}

/** The text, fit to be an operator's operand. */
export function grouped({ text, isCompound }: Expression): string {
  return isCompound ? `(${text})` : text;
}

/** The same bits as another type. A pointer, and anything that is wanted as "any", stays as it is. */
export function reinterpret(expression: Expression, type: string): Expression {
  if (type === expression.type || type === "any" || type.endsWith("*")) return expression;
  return { text: `(${type})${grouped(expression)}`, type };
}

const inHex = (bits: number | bigint, suffix: string) => `0x${bits.toString(16)}${suffix}`;

/** An int32's bits. Unless `type` is "i32" it is unsigned, so that arithmetic on it wraps. */
export function integer(value: number, type: string): Expression {
  const isShort = Math.abs(value) <= 2 ** 16;
  if (type !== "i32") return { text: isShort ? `${value}u` : inHex(value >>> 0, "u"), type: "u32" };
  return { text: value === -(2 ** 31) ? `(i32)${inHex(value >>> 0, "u")}` : String(value), type };
}

/** A finite float, with enough digits to be read back exactly. */
function decimal(value: number, suffix: "f" | ""): string {
  const digits = Object.is(value, -0) ? "-0" : String(suffix ? Number(value.toPrecision(9)) : value);
  return `${digits}${/[.e]/.test(digits) ? "" : ".0"}${suffix}`;
}

function elementsOf({ buffer }: Int32Array, type: string): [element: string, texts: string[]] {
  if (type.startsWith("f")) {
    const values = Array.from(type === "f32v" ? new Float32Array(buffer) : new Float64Array(buffer));
    const suffix = type === "f32v" ? "f" : "";
    if (values.every(Number.isFinite)) return [type.slice(0, -1), values.map((value) => decimal(value, suffix))];
  }
  if (type.endsWith("64v")) return ["u64", Array.from(new BigUint64Array(buffer), (bits) => inHex(bits, "ull"))];
  const element = type === "i32v" ? "i32" : "u32";
  return [element, Array.from(new Int32Array(buffer), (word) => integer(word, element).text)];
}

/** The vector whose 32-bit lanes have these bits. */
export function vectorConstant(words: readonly number[], wanted: string): Expression {
  const [element, texts] = elementsOf(Int32Array.from(words), isVectorType(wanted) ? wanted : "u32v");
  const isUniform = texts.every((text) => text === texts[0]);
  const text = isUniform ? `splat_${element}(${texts[0]})` : `((${element}v){${texts.join(", ")}})`;
  return reinterpret({ text, type: `${element}v` }, wanted);
}
