import type { DType } from "../../base/dtype.ts";
import type { ArraySlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import type { IrBlock } from "../../ir/walk.ts";
import { BFLOAT16_CODEC, FLOAT16_CODEC, type HalfCodec } from "./halves.ts";

const CODECS: Partial<Record<DType, HalfCodec & { readonly storage: DType }>> = {
  float16: { storage: "uint16", ...FLOAT16_CODEC },
  bfloat16: { storage: "uint16", ...BFLOAT16_CODEC },
  bool: {
    storage: "uint8",
    encode: (out, value) => out.cast("int32", value),
    decode: (out, byte) => out.cast("bool", byte),
  },
};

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
