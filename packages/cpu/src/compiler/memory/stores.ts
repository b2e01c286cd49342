// Stores and atomics. They touch exactly the elements named, as the neighbours may belong to another thread.

import { constantStride, LANE_COUNT, type Linear, laneOf, splat32 } from "../lanes/lanes.ts";
import type { Code } from "../wasm/code.ts";
import { at, type Node, times } from "../wasm/graph.ts";
import { sum } from "../wasm/scalars.ts";
import { type ArrayInMemory, addressesOf, areSpaced, transpose } from "./addresses.ts";

/** Four elements to write, or as many as `mask` names. */
export interface Write {
  readonly index: Linear;
  readonly vectors: readonly Node[];
  readonly mask: Node | undefined;
}

const LANE_STORES = {
  1: "v128.store8_lane",
  2: "v128.store16_lane",
  4: "v128.store32_lane",
  8: "v128.store64_lane",
} as const;

/** Does the writes in order, several at once where their elements are neighbours. */
export function store(code: Code, array: ArrayInMemory, writes: readonly Write[]): void {
  for (let next = 0; next < writes.length; ) next += storeSome(code, array, writes.slice(next, next + 4));
}

/** Does the first write and any that can join it, and counts them. */
function storeSome(code: Code, array: ArrayInMemory, writes: readonly Write[]): number {
  const { index, vectors, mask } = at(writes, 0);
  const addresses = addressesOf(code, array, index);
  const joins = (count: number, step: number) => {
    const group = writes.slice(0, count);
    return (
      group.length === count &&
      group.every((write) => !write.mask) &&
      areSpaced(
        code,
        group.map((write) => write.index),
        step,
      )
    );
  };
  const firstVectors = (count: number) => writes.slice(0, count).flatMap((write) => write.vectors);
  const scatter = (lanes: Node | undefined) =>
    forEachLane(code, lanes, (lane) => {
      const byte = lane * Math.max(array.elementBytes, 4);
      code.write(
        LANE_STORES[array.elementBytes],
        [at(addresses, lane), at(vectors, byte >> 4)],
        (byte % 16) / array.elementBytes,
      );
    });

  if (constantStride(index) === 1) {
    const count = [4, 2].find((count) => count * array.elementBytes <= 4 && joins(count, LANE_COUNT)) ?? 1;
    const whole = () => storeConsecutive(code, array, at(addresses, 0), firstVectors(count));
    if (mask) code.when(code.op("i32x4.all_true", mask), whole, () => scatter(mask));
    else whole();
    return count;
  }
  if (array.elementBytes === 4 && joins(4, 1)) {
    for (const [lane, vector] of transpose(code, firstVectors(4)).entries())
      code.write("v128.store", [at(addresses, lane), vector]);
    return 4;
  }
  scatter(mask);
  return 1;
}

function storeConsecutive(code: Code, { elementBytes }: ArrayInMemory, address: Node, vectors: readonly Node[]): void {
  if (elementBytes >= 4) {
    for (const [half, vector] of vectors.entries()) code.write("v128.store", [sum(code, address, 16 * half), vector]);
    return;
  }
  // Narrowing saturates, so the high bits go first.
  const low = vectors.map((vector) => code.op("v128.and", vector, splat32(code, 256 ** elementBytes - 1)));
  const pair = (first: number) =>
    code.op("i16x8.narrow_i32x4_u", at(low, first % low.length), at(low, (first + 1) % low.length));
  const packed = elementBytes === 2 ? pair(0) : code.op("i8x16.narrow_i16x8_u", pair(0), pair(2));
  const byteLength = (vectors.length * LANE_COUNT * elementBytes) as 4 | 8 | 16;
  if (byteLength === 16) code.write("v128.store", [address, packed]);
  else code.write(LANE_STORES[byteLength], [address, packed], 0);
}

/** Gives each lane the value before its own addition. Lanes outside the mask get any value. */
export function atomicAdd(code: Code, array: ArrayInMemory, { index, vectors, mask }: Write): Node {
  const addresses = addressesOf(code, array, index);
  const addends = at(vectors, 0);
  const result = code.variable(addends);
  const add = (lane: number, addend: Node) => code.write("i32.atomic.rmw.add", [at(addresses, lane), addend]);
  if (constantStride(index) !== 0) {
    forEachLane(code, mask, (lane) => {
      code.set(
        result,
        code.opWith("i32x4.replace_lane", [lane], code.get(result), add(lane, laneOf(code, addends, lane))),
      );
    });
    return code.get(result);
  }
  // The lanes share an element, so they take one turn at it, with their running totals.
  const own = mask ? code.op("v128.and", addends, mask) : addends;
  const totals = [1, 2].reduce((partial, shift) => {
    const moved = code.shuffle(
      times(LANE_COUNT, (lane) => 4 + lane - shift),
      splat32(code, 0),
      partial,
    );
    return code.op("i32x4.add", partial, moved);
  }, own);
  const addAll = () => {
    const before = code.op("i32x4.splat", add(0, laneOf(code, totals, 3)));
    code.set(result, code.op("i32x4.add", before, code.op("i32x4.sub", totals, own)));
  };
  if (mask) code.when(code.op("v128.any_true", mask), addAll);
  else addAll();
  return code.get(result);
}

function forEachLane(code: Code, mask: Node | undefined, visit: (lane: number) => void): void {
  const bits = mask && code.op("i32x4.bitmask", mask);
  for (let lane = 0; lane < LANE_COUNT; lane++) {
    if (bits) code.when(code.op("i32.and", bits, 1 << lane), () => visit(lane));
    else visit(lane);
  }
}
