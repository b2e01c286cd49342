// Loads, without branches. They lean on the 64 readable bytes around every array: a vector may be read whole if one of
// its lanes is inside, and a lane that is outside may read element 0 instead.

import { constantStride, fromLinear, LANE_COUNT, type Linear, splat32, vectorOf } from "../lanes/lanes.ts";
import type { Code } from "../wasm/code.ts";
import { at, type Node, times } from "../wasm/graph.ts";
import type { Opcode } from "../wasm/opcodes.ts";
import { splitOffset, sum } from "../wasm/scalars.ts";
import { type ArrayInMemory, addressesOf, transpose } from "./addresses.ts";

/** A byte that `swizzle` turns into 0. */
const NO_BYTE = 0x80;

const isSigned = ({ slot }: ArrayInMemory) => slot.dtype.startsWith("int");

function read(code: Code, array: ArrayInMemory, opcode: Opcode, address: Node): Node {
  return code.load(opcode, !array.slot.writable, [address]);
}

/** The vectors of four elements. Lanes outside `mask` may have any index, and get any value. */
export function load(code: Code, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node[] {
  const stride = constantStride(index);
  const span = (3 * Math.abs(stride ?? Infinity) + 1) * array.elementBytes;
  if (stride === undefined || (stride !== 1 && span > 16)) return gather(code, array, index, mask);
  const base = mask ? code.op("select", index.base, 0, code.op("v128.any_true", mask)) : index.base;
  const addresses = addressesOf(code, array, { ...index, base });
  const first = at(addresses, 0);
  if (array.elementBytes === 8) {
    return [first, at(addresses, 2)].map((address) =>
      read(code, array, stride ? "v128.load" : "v128.load64_splat", address),
    );
  }
  if (stride === 0) return [fieldOf(code, array, read(code, array, "v128.load32_splat", first), 0)];
  return [
    stride === 1
      ? loadConsecutive(code, array, first)
      : loadNearby(code, array, at(addresses, stride < 0 ? 3 : 0), stride),
  ];
}

/** Four 32-bit elements at each of `index`, `index + 1`, `index + 2` and `index + 3`. */
export function loadTransposed(code: Code, array: ArrayInMemory, index: Linear): Node[] {
  return transpose(
    code,
    addressesOf(code, array, index).map((address) => read(code, array, "v128.load", address)),
  );
}

function loadConsecutive(code: Code, array: ArrayInMemory, address: Node): Node {
  const sign = isSigned(array) ? "s" : "u";
  if (array.elementBytes === 4) return read(code, array, "v128.load", address);
  if (array.elementBytes === 2) return read(code, array, `v128.load16x4_${sign}`, address);
  return code.op(`i32x4.extend_low_i16x8_${sign}`, read(code, array, `v128.load8x8_${sign}`, address));
}

/** Elements that all lie in the 16 bytes from `lowest`. */
function loadNearby(code: Code, array: ArrayInMemory, lowest: Node, stride: number): Node {
  const { elementBytes } = array;
  const picks = times(16, (byte) => {
    const element = ((byte >> 2) - (stride < 0 ? 3 : 0)) * stride;
    return byte % 4 < elementBytes ? element * elementBytes + (byte % 4) : NO_BYTE;
  });
  const words = code.op("i8x16.swizzle", read(code, array, "v128.load", lowest), code.v128(Uint8Array.from(picks)));
  return isSigned(array) ? fieldOf(code, array, words, 0) : words;
}

function gather(code: Code, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node[] {
  // A narrow element comes in a whole word, which its neighbours, such as a pixel's other channels, then share.
  const field = splitOffset(code, index.base).offset & (Math.ceil(4 / array.elementBytes) - 1);
  let start: Linear = { ...index, base: sum(code, index.base, -field) };
  if (mask) {
    const scattered = code.op("v128.and", vectorOf(fromLinear(code, "int32", start)), mask);
    start = { base: code.i32(0), stride: code.i32(0), scattered };
  }
  const addresses = addressesOf(code, array, start);
  const bits = array.elementBytes === 8 ? 64 : 32;
  const collect = (first: number, count: number) =>
    addresses
      .slice(first + 1, first + count)
      .reduce(
        (vector, address, lane) =>
          code.load(`v128.load${bits}_lane`, !array.slot.writable, [address, vector], lane + 1),
        read(code, array, `v128.load${bits}_zero`, at(addresses, first)),
      );
  return bits === 64 ? [collect(0, 2), collect(2, 2)] : [fieldOf(code, array, collect(0, LANE_COUNT), field)];
}

/** Element number `field` of each 32-bit word, extended. */
function fieldOf(code: Code, array: ArrayInMemory, words: Node, field: number): Node {
  const bits = array.elementBytes * 8;
  if (bits === 32) return words;
  if (isSigned(array)) return code.op("i32x4.shr_s", code.op("i32x4.shl", words, 32 - bits * (field + 1)), 32 - bits);
  const lowered = field === 0 ? words : code.op("i32x4.shr_u", words, bits * field);
  return code.op("v128.and", lowered, splat32(code, 2 ** bits - 1));
}
