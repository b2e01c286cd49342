// Loads. Where some lanes may lie outside the array, a load checks its bounds and needs no mask: the rest may be read.

import {
  type ArrayInMemory,
  at,
  constantStride,
  type Linear,
  type Node,
  product,
  splat,
  splat32,
  splitOffset,
  sum,
  times,
} from "@halyard/vectoriser";
import { lengthOf } from "../c/argument-nodes.ts";
import type { Code } from "../c/types.ts";
import { elementAt, indicesOf, moved, prefetch } from "./addresses.ts";
import { pickLanes, transpose } from "./shuffles.ts";

/** Up to this stride, loading all that lies between the lanes is faster than a gather. */
const MAX_SHUFFLED_STRIDE = 4;

/** "i" or "u". */
const signOf = ({ slot }: ArrayInMemory) => (slot.dtype.startsWith("int") ? "i" : "u");
const bitsOf = ({ elementBytes }: ArrayInMemory) => 8 * elementBytes;

function read(code: Code, array: ArrayInMemory, name: string, ...operands: Node[]): Node {
  return code.read(name, [], operands, !array.slot.writable);
}

/** From the element `start` on, `laneBytes` for each lane, as they lie in memory. */
function loadRun(code: Code, array: ArrayInMemory, start: Node, laneBytes: number, isInside: boolean): Node {
  const name = `load_${8 * laneBytes}`;
  if (!isInside) return read(code, array, `${name}_within`, array.address, lengthOf(code, array), start);
  // What the kernel also writes is in the cache, or comes with its stores.
  if (!array.slot.writable) prefetch(code, array, start, "load");
  return read(code, array, name, elementAt(code, array, start));
}

function loadConsecutive(code: Code, array: ArrayInMemory, start: Node, isInside: boolean): Node {
  const run = loadRun(code, array, start, array.elementBytes, isInside);
  return array.elementBytes === 4 ? run : code.op(`widen_${signOf(array)}${bitsOf(array)}`, run);
}

function loadUniform(code: Code, array: ArrayInMemory, index: Node, isInside: boolean): Node[] {
  const safe = isInside ? index : product(code, index, code.op("i32.lt_u", index, lengthOf(code, array)));
  const address = elementAt(code, array, safe);
  if (array.elementBytes === 8) return times(2, () => read(code, array, "load_splat_64", address));
  const type = array.elementBytes === 4 ? "u32" : `${signOf(array)}${bitsOf(array)}`;
  return [splat(code, read(code, array, `load_${type}`, address))];
}

/** It starts at the first field of a record, such as a pixel's red, so that the loads of the other fields share its runs. */
function loadStrided(code: Code, array: ArrayInMemory, base: Node, stride: number): Node {
  const { lanes } = code;
  const step = Math.abs(stride);
  const field = ((splitOffset(code, base).offset % step) + step) % step;
  const before = field + (stride < 0 ? step * (lanes - 1) : 0);
  const runs = times(step, (run) => loadConsecutive(code, array, sum(code, base, run * lanes - before), false));
  return pickLanes(code, runs, (lane) => before + lane * stride);
}

/** The 32 bits that start at each lane's 8- or 16-bit element. */
function gatherWords(code: Code, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node {
  const name = `gather_words_${bitsOf(array)}_within`;
  return read(code, array, name, array.address, lengthOf(code, array), indicesOf(code, index, mask));
}

/** Extends the element at `position` of each lane's word. */
function fieldOf(code: Code, array: ArrayInMemory, words: Node, position: number): Node {
  const bits = bitsOf(array);
  if (signOf(array) === "u") {
    return code.op("v.and", code.op("i32v.shr_u", words, bits * position), splat32(code, 2 ** bits - 1));
  }
  return code.op("i32v.shr_s", code.op("i32v.shl", words, 32 - bits * (position + 1)), 32 - bits);
}

function gather(code: Code, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node[] {
  if (array.elementBytes >= 4) {
    const names = array.elementBytes === 4 ? ["gather_words_32"] : ["gather_64_low", "gather_64_high"];
    return names.map((name) => read(code, array, name, array.address, indicesOf(code, index, mask)));
  }
  // A narrow element comes with its word, which loads of its neighbours, such as the next channel, then share.
  const position = splitOffset(code, index.base).offset & (4 / array.elementBytes - 1);
  return [fieldOf(code, array, gatherWords(code, array, moved(code, index, -position), mask), position)];
}

/** Lanes outside `mask` may have any index, and get any value. */
export function load(code: Code, array: ArrayInMemory, index: Linear, mask: Node | undefined): Node[] {
  const { base } = index;
  const stride = constantStride(index) ?? Infinity;
  if (stride === 0) return loadUniform(code, array, base, !mask);
  if (array.elementBytes === 8) {
    if (stride !== 1 || mask) return gather(code, array, index, mask);
    return times(2, (half) => loadRun(code, array, sum(code, base, (half * code.lanes) / 2), 4, true));
  }
  if (stride === 1) return [loadConsecutive(code, array, base, !mask)];
  return Math.abs(stride) <= MAX_SHUFFLED_STRIDE
    ? [loadStrided(code, array, base, stride)]
    : gather(code, array, index, mask);
}

/** 32-bit elements at each of `index`, `index + 1` and so on, once for each lane. */
export function loadTransposed(code: Code, array: ArrayInMemory, { base, stride, scattered }: Linear): Node[] {
  const startOf = (lane: number) => {
    const start = sum(code, base, product(code, stride, lane));
    return scattered ? sum(code, start, code.opWith("i32v.extract_lane", [lane], scattered)) : start;
  };
  return transpose(
    code,
    times(code.lanes, (lane) => read(code, array, "load_32", elementAt(code, array, startOf(lane)))),
  );
}

/** `count` neighbouring bytes for each lane, each widened to its share of the bits. */
export function loadPacked(
  code: Code,
  array: ArrayInMemory,
  index: Linear,
  mask: Node | undefined,
  count: 2 | 4,
): Node {
  const stride = constantStride(index);
  if (stride === count && !mask) {
    const run = loadRun(code, array, index.base, count, true);
    return count === 4 ? run : code.op(`widen_pairs_${signOf(array)}8`, run);
  }
  const words =
    stride === 0 && !mask
      ? splat(code, read(code, array, `load_u${8 * count}`, elementAt(code, array, index.base)))
      : gatherWords(code, array, index, mask);
  if (count === 4) return words;
  const fields = times(2, (position) => fieldOf(code, array, words, position));
  return code.op(
    "v.or",
    code.op("v.and", at(fields, 0), splat32(code, 0xffff)),
    code.op("i32v.shl", at(fields, 1), 16),
  );
}
