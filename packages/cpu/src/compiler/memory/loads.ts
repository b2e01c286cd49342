// Loads, without branches. They lean on the 64 readable bytes around every array: a vector may be read whole if one of
// its lanes is inside, and a lane that is outside may read element 0 instead.

import {
  type ArrayInMemory,
  at,
  constantStride,
  fromLinear,
  type Linear,
  type Node,
  splat32,
  splitOffset,
  sum,
  times,
  vectorOf,
} from "@halyard/vectoriser";
import { transpose } from "../arithmetic/shuffles.ts";
import { type Code, LANE_COUNT, type WasmOpcode } from "../wasm/opcodes.ts";
import { readMemory } from "./access.ts";
import { addressesOf } from "./addresses.ts";

/** A byte that `swizzle` turns into 0. */
const NO_BYTE = 0x80;

const isSigned = ({ slot }: ArrayInMemory) => slot.dtype.startsWith("int");

function read(code: Code, array: ArrayInMemory, opcode: WasmOpcode, address: Node): Node {
  return readMemory(code, opcode, !array.slot.writable, [address]);
}

/** Evenly spaced lanes, of which none may be inside the array, moved to its start if so. */
function nearArray(code: Code, index: Linear, mask: Node | undefined): Linear {
  return mask ? { ...index, base: code.op("select", index.base, 0, code.op("v128.any_true", mask)) } : index;
}

/** The vectors of four elements. Lanes outside `mask` may have any index, and get any value. */
export function load(code: Code, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node[] {
  const stride = constantStride(index);
  const span = (3 * Math.abs(stride ?? Infinity) + 1) * array.elementBytes;
  if (stride === undefined || (stride !== 1 && span > 16)) return gather(code, array, index, mask);
  const addresses = addressesOf(code, array, nearArray(code, index, mask));
  const first = at(addresses, 0);
  if (array.elementBytes === 8) {
    return [first, at(addresses, 2)].map((address) =>
      read(code, array, stride ? "v128.load" : "v128.load64_splat", address),
    );
  }
  if (stride === 1) return [loadConsecutive(code, array, first)];
  const lowest = stride < 0 ? 3 : 0;
  const bytes = read(code, array, stride === 0 ? "v128.load32_splat" : "v128.load", at(addresses, lowest));
  return [
    stride === 0 && array.elementBytes === 4 ? bytes : pick(code, array, bytes, (lane) => (lane - lowest) * stride),
  ];
}

/** Four 32-bit elements at each of `index`, `index + 1`, `index + 2` and `index + 3`. */
export function loadTransposed(code: Code, array: ArrayInMemory, index: Linear): Node[] {
  return transpose(
    code,
    addressesOf(code, array, index).map((address) => read(code, array, "v128.load", address)),
  );
}

/** Two neighbouring bytes for each lane, each widened to 16 bits. */
export function loadPairs(code: Code, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node {
  if (constantStride(index) === 2) {
    const [first] = addressesOf(code, array, nearArray(code, index, mask));
    return read(code, array, `v128.load8x8_${isSigned(array) ? "s" : "u"}`, first as Node);
  }
  const byteAt = (offset: number) => at(load(code, array, { ...index, base: sum(code, index.base, offset) }, mask), 0);
  return code.op("v128.or", code.op("v128.and", byteAt(0), splat32(code, 0xffff)), code.op("i32x4.shl", byteAt(1), 16));
}

function loadConsecutive(code: Code, array: ArrayInMemory, address: Node): Node {
  const sign = isSigned(array) ? "s" : "u";
  if (array.elementBytes === 4) return read(code, array, "v128.load", address);
  if (array.elementBytes === 2) return read(code, array, `v128.load16x4_${sign}`, address);
  return code.op(`i32x4.extend_low_i16x8_${sign}`, read(code, array, `v128.load8x8_${sign}`, address));
}

function gather(code: Code, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node[] {
  const { elementBytes } = array;
  // A narrow element comes with its eight bytes, which loads of its neighbours, such as the next pixel, then share.
  const field = elementBytes < 4 ? splitOffset(code, index.base).offset & (8 / elementBytes - 1) : 0;
  let start: Linear = { ...index, base: sum(code, index.base, -field) };
  if (mask) {
    const scattered = code.op("v128.and", vectorOf(fromLinear(code, "int32", start)), mask);
    start = { base: code.i32(0), stride: code.i32(0), scattered };
  }
  const addresses = addressesOf(code, array, start);
  const collect = (bits: 32 | 64, [first, ...others]: Node[]) =>
    others.reduce(
      (vector, address, lane) =>
        readMemory(code, `v128.load${bits}_lane`, !array.slot.writable, [address, vector], lane + 1),
      read(code, array, `v128.load${bits}_zero`, first as Node),
    );
  if (elementBytes === 4) return [collect(32, addresses)];
  const halves: [Node, Node] = [collect(64, addresses.slice(0, 2)), collect(64, addresses.slice(2))];
  if (elementBytes === 8) return halves;
  const perWord = 4 / elementBytes;
  const words = code.shuffle(
    times(LANE_COUNT, (lane) => 2 * lane + Math.floor(field / perWord)),
    ...halves,
  );
  return [pick(code, array, words, (lane) => lane * perWord + (field % perWord))];
}

/** Gives each lane one of the elements in `vector`, extended to 32 bits. */
function pick(code: Code, array: ArrayInMemory, vector: Node, elementOf: (lane: number) => number): Node {
  const { elementBytes } = array;
  // A signed element goes to the top of its lane, and is shifted down from there.
  const padding = isSigned(array) ? 4 - elementBytes : 0;
  const picks = new Uint8Array(16).fill(NO_BYTE);
  for (let lane = 0; lane < LANE_COUNT; lane++) {
    picks.set(
      times(elementBytes, (byte) => elementOf(lane) * elementBytes + byte),
      4 * lane + padding,
    );
  }
  const picked = code.op("i8x16.swizzle", vector, code.constant(picks));
  return padding ? code.op("i32x4.shr_s", picked, 8 * padding) : picked;
}
