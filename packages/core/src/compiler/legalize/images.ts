import { DTYPE_TRAITS } from "../../base/dtype.ts";
import { PIXEL_LAYOUTS } from "../../base/image-format.ts";
import type { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node } from "../../ir/nodes.ts";
import type { ArraySlot, ImageSlot, ScalarSlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { loadedType } from "../../ir/types.ts";
import { narrowed } from "./elements.ts";

/** Clamps after the cast, which is defined for NaN. */
function toByte(out: Emitter, channel: Node): Node {
  const scaled = out.cast("int32", out.unary("round", out.binary("mul", channel, 255)));
  return out.binary("min", out.binary("max", scaled, 0), 255);
}

/** 1/255 is 0.010101… in base 256. A byte's product with the first two digits is exact. */
const LEADING_DIGITS = 0x0101 / 2 ** 16;

/** The byte divided by 255 and rounded once, for every byte, without the division that a GPU is slow at. */
function fromByte(out: Emitter, byte: Node): Node {
  const value = out.cast("float32", byte);
  return out.add(out.mul(value, LEADING_DIGITS), out.mul(value, 1 / 255 - LEADING_DIGITS));
}

/** Rounds what is stored in native images to values that their formats hold, since GPUs round in different ways. */
export function roundPixels(body: IrBlock): IrBlock {
  return rewrite(body, (statement, out) => {
    if (statement.op !== "storePixel") return out.emit(statement);
    const [y, x, guard, ...channels] = statement.operands;
    const { dtype } = PIXEL_LAYOUTS[statement.image.format];
    const rounded = channels.map((channel) => {
      if (dtype === "uint8") return fromByte(out, toByte(out, channel));
      return narrowed(out, dtype, channel);
    });
    return out.emit({ ...statement, operands: [y, x, guard, ...rounded] });
  });
}

/** Makes images into arrays of pitched rows. An rgba8unorm pixel is one int32, so that it takes one access. */
export function pitchImages(body: IrBlock, rowPitchOf: (image: ImageSlot) => ScalarSlot): IrBlock {
  const slots: ArraySlot[] = [];
  return rewrite(body, (statement, out) => {
    if (!("image" in statement)) return out.emit(statement);
    const { format, index, name, writable } = statement.image;
    const packed = format === "rgba8unorm";
    const { dtype, channels } = packed ? ({ dtype: "int32", channels: 1 } as const) : PIXEL_LAYOUTS[format];
    slots[index] ??= { kind: "array", index, name, dtype, writable };
    const array = slots[index];

    const [y, x, guard, ...values] = statement.operands;
    const rowStride = out.binary("shr", out.scalar(rowPitchOf(statement.image)), Math.log2(DTYPE_TRAITS[dtype].bytes));
    const start = out.binary("add", out.binary("mul", y, rowStride), out.binary("mul", x, channels));

    if (statement.op === "loadChannel") {
      const offset = packed ? start : out.binary("add", start, statement.channel);
      const element = out.emit({ op: "load", type: loadedType(dtype), operands: [offset, guard], array });
      if (!packed) return element;
      return fromByte(out, out.binary("and", out.binary("shr", element, statement.channel * 8), 255));
    }
    const pack = (word: Node, byte: Node, channel: number) =>
      out.binary("or", word, out.binary("shl", byte, channel * 8));
    const elements = packed ? [values.map((value) => toByte(out, value)).reduce(pack)] : values;
    for (const [channel, element] of elements.entries()) {
      out.emit({ op: "store", operands: [out.binary("add", start, channel), guard, element], array });
    }
    return undefined;
  });
}
