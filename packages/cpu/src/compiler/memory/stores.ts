// Stores. They touch exactly the elements named, as the neighbours may belong to another thread.

import {
  type ArrayInMemory,
  areSpaced,
  at,
  constantStride,
  inAddressOrder,
  type Node,
  splat32,
  sum,
  times,
  type Write,
} from "@halyard/vectoriser";
import { interleave, transpose } from "../arithmetic/shuffles.ts";
import { type Code, LANE_COUNT } from "../wasm/opcodes.ts";
import { writeMemory } from "./access.ts";
import { addressesOf } from "./addresses.ts";

const STORES = {
  1: "v128.store8_lane",
  2: "v128.store16_lane",
  4: "v128.store32_lane",
  8: "v128.store64_lane",
  16: "v128.store",
} as const;

/** Does the writes, several at once where their elements are neighbours. */
export function store(code: Code, array: ArrayInMemory, writes: readonly Write[]): void {
  const sorted = inAddressOrder(code, writes);
  for (let next = 0; next < sorted.length; ) next += storeSome(code, array, sorted.slice(next, next + 4));
}

/** Does the first write and any that can join it, and counts them. */
function storeSome(code: Code, array: ArrayInMemory, writes: readonly Write[]): number {
  const { index, vectors, mask } = at(writes, 0);
  const { elementBytes } = array;
  const addresses = addressesOf(code, array, index);
  const joins = (count: number, step: number) => {
    const run = writes.slice(0, count);
    return (
      run.length === count &&
      run.every((write) => !write.mask) &&
      areSpaced(
        code,
        run.map((write) => write.index),
        step,
      )
    );
  };
  const firstVectors = (count: number) => writes.slice(0, count).flatMap((write) => write.vectors);
  const scatter = () =>
    forEachLane(code, mask, (lane) =>
      storeBytes(code, at(addresses, lane), vectors, lane * Math.max(elementBytes, 4), elementBytes),
    );

  if (constantStride(index) === 1) {
    const count = [4, 2].find((count) => count * elementBytes <= 4 && joins(count, LANE_COUNT)) ?? 1;
    const whole = () => storeConsecutive(code, array, at(addresses, 0), firstVectors(count));
    if (mask) code.when(code.op("i32x4.all_true", mask), whole, scatter);
    else whole();
    return count;
  }
  const fields = [4, 3, 2].find((count) => elementBytes <= 4 && joins(count, 1));
  if (fields) storeRecords(code, array, addresses, firstVectors(fields), constantStride(index) === fields);
  else scatter();
  return fields ?? 1;
}

/** Stores `byteLength` bytes of `vectors`, from `byteOffset` on, in the largest aligned pieces. */
function storeBytes(code: Code, address: Node, vectors: readonly Node[], byteOffset: number, byteLength: number): void {
  for (let done = 0; done < byteLength; ) {
    const size = Math.min(16, 2 ** Math.floor(Math.log2(byteLength - done))) as keyof typeof STORES;
    const byte = byteOffset + done;
    const lane = size === 16 ? [] : [(byte % 16) / size];
    writeMemory(code, STORES[size], [sum(code, address, done), at(vectors, byte >> 4)], ...lane);
    done += size;
  }
}

/** Stores 2 to 4 neighbouring elements for each lane, such as a pixel's channels. If `dense`, the records touch. */
function storeRecords(
  code: Code,
  { elementBytes }: ArrayInMemory,
  addresses: readonly Node[],
  fields: readonly Node[],
  dense: boolean,
): void {
  const perWord = 4 / elementBytes;
  const words = times(Math.ceil(fields.length / perWord), (word) =>
    fields
      .slice(word * perWord, (word + 1) * perWord)
      .map((field) => lowBytes(code, field, elementBytes))
      .reduce((packed, field, position) =>
        code.op("v128.or", packed, code.op("i32x4.shl", field, 8 * elementBytes * position)),
      ),
  );
  const [first, second, third, fourth = third] = words as [Node, Node?, Node?, Node?];
  let records = [first];
  if (second) {
    records = third && fourth ? transpose(code, [first, second, third, fourth]) : interleave(code, first, second);
  }

  const recordBytes = fields.length * elementBytes;
  const paddedBytes = records.length * 4;
  if (dense && recordBytes === paddedBytes) {
    storeBytes(code, at(addresses, 0), records, 0, LANE_COUNT * recordBytes);
    return;
  }
  for (const [lane, address] of addresses.entries()) {
    // Padding may go where the next lane's record is about to.
    storeBytes(code, address, records, lane * paddedBytes, dense && lane + 1 < LANE_COUNT ? paddedBytes : recordBytes);
  }
}

function lowBytes(code: Code, vector: Node, count: number): Node {
  return count < 4 ? code.op("v128.and", vector, splat32(code, 256 ** count - 1)) : vector;
}

function storeConsecutive(code: Code, { elementBytes }: ArrayInMemory, address: Node, vectors: readonly Node[]): void {
  if (elementBytes >= 4) {
    storeBytes(code, address, vectors, 0, 16 * vectors.length);
    return;
  }
  // Narrowing saturates, so the high bits go first.
  const low = (position: number) => lowBytes(code, at(vectors, position % vectors.length), elementBytes);
  const pair = (first: number) => code.op("i16x8.narrow_i32x4_u", low(first), low(first + 1));
  const packed = elementBytes === 2 ? pair(0) : code.op("i8x16.narrow_i16x8_u", pair(0), pair(2));
  storeBytes(code, address, [packed], 0, vectors.length * LANE_COUNT * elementBytes);
}

/** Visits the lanes of the mask, or all. */
export function forEachLane(code: Code, mask: Node | undefined, visit: (lane: number) => void): void {
  const bits = mask && code.op("i32x4.bitmask", mask);
  for (let lane = 0; lane < LANE_COUNT; lane++) {
    if (bits) code.when(code.op("i32.and", bits, 1 << lane), () => visit(lane));
    else visit(lane);
  }
}
