import { DTYPE_TRAITS, type DType } from "../../base/dtype.ts";
import type { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node } from "../../ir/nodes.ts";
import type { ArraySlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { decodeBfloat16, encodeBfloat16 } from "./halves.ts";

/** How a dtype's elements are kept in an array of integers. */
interface Codec {
  readonly storage: DType;
  encode(out: Emitter, value: Node): Node;
  decode(out: Emitter, bits: Node): Node;
}

const CODECS: Partial<Record<DType, Codec>> = {
  float16: {
    storage: "uint16",
    encode: (out, value) => out.emit({ op: "encodeFloat16", type: "int32", operands: [value] }),
    decode: (out, bits) => out.emit({ op: "decodeFloat16", type: "float32", operands: [bits] }),
  },
  bfloat16: { storage: "uint16", encode: encodeBfloat16, decode: decodeBfloat16 },
  bool: {
    storage: "uint8",
    encode: (out, value) => out.cast("int32", value),
    decode: (out, byte) => out.cast("bool", byte),
  },
};

/** The 8- or 16-bit integer of `dtype` that starts at a bit of an int32. */
export function fieldOf(out: Emitter, dtype: DType, word: Node, lowestBit: number): Node {
  const { kind, bytes } = DTYPE_TRAITS[dtype];
  const bits = 8 * bytes;
  if (kind === "int") return out.shr(out.shl(word, 32 - bits - lowestBit), 32 - bits);
  return out.and(out.shr(word, lowestBit), 2 ** bits - 1);
}

/** What an array of `dtype` gives back after `value` was stored in it. */
export function narrowed(out: Emitter, dtype: DType, value: Node): Node {
  if (dtype === "bool" || DTYPE_TRAITS[dtype].bytes >= 4) return value;
  const codec = CODECS[dtype];
  return codec ? codec.decode(out, codec.encode(out, value)) : fieldOf(out, dtype, value, 0);
}

/** Makes arrays of bool, bfloat16 and, unless the target has them, float16 into arrays of integers. */
export function lowerElements(body: IrBlock, hasFloat16: boolean): IrBlock {
  const slots: ArraySlot[] = [];
  return rewrite(body, (statement, out) => {
    if (statement.op !== "load" && statement.op !== "store") return out.emit(statement);
    const { dtype, index } = statement.array;
    const codec = dtype === "float16" && hasFloat16 ? undefined : CODECS[dtype];
    if (codec === undefined) return out.emit(statement);
    slots[index] ??= { ...statement.array, dtype: codec.storage };
    const array = slots[index];
    if (statement.op === "load") return codec.decode(out, out.emit({ ...statement, type: "int32", array }));
    const [offset, guard, value] = statement.operands;
    return out.emit({ op: "store", operands: [offset, guard, codec.encode(out, value)], array });
  });
}
