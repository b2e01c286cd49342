// Stores and atomics.

import {
  type ArrayInMemory,
  type Atomic,
  areSpaced,
  at,
  constantStride,
  inAddressOrder,
  type Node,
  splat32,
  sum,
  type Write,
} from "@halyard/vectoriser";
import type { Code } from "../c/types.ts";
import { elementAt, indicesOf, prefetch } from "./addresses.ts";
import { pickLanes } from "./shuffles.ts";

/** Records with more fields than this take more shuffles than they save in stores. */
const MAX_FIELDS = 4;

const everyLane = (code: Code) => splat32(code, -1);

/** Does the writes, several at once where they are the fields of records that touch, such as a pixel's channels. */
export function store(code: Code, array: ArrayInMemory, writes: readonly Write[]): void {
  const sorted = inAddressOrder(code, writes);
  for (let next = 0; next < sorted.length; ) {
    const count = constantStride(at(sorted, next).index) ?? 0;
    const fields = count >= 2 && count <= MAX_FIELDS && array.elementBytes <= 4 ? sorted.slice(next, next + count) : [];
    const indices = fields.map(({ index }) => index);
    if (count > 0 && fields.length === count && !fields.some(({ mask }) => mask) && areSpaced(code, indices, 1)) {
      storeRecords(code, array, fields);
      next += count;
    } else storeOne(code, array, at(sorted, next++));
  }
}

function storeRecords(code: Code, array: ArrayInMemory, fields: readonly Write[]): void {
  const { lanes } = code;
  const vectors = fields.flatMap((field) => field.vectors);
  for (const run of fields.keys()) {
    const values = pickLanes(code, vectors, (lane) => {
      const position = run * lanes + lane;
      return (position % fields.length) * lanes + Math.floor(position / fields.length);
    });
    storeConsecutive(code, array, sum(code, at(fields, 0).index.base, run * lanes), [values]);
  }
}

function storeConsecutive(code: Code, array: ArrayInMemory, start: Node, vectors: readonly Node[]): void {
  const bits = 8 * Math.min(array.elementBytes, 4);
  for (const [half, vector] of vectors.entries()) {
    // Halves that were widened only to be stored, as a float16's are, go as they were.
    const narrowed = vector.opcode === `widen_u${bits}` ? at(vector.operands, 0) : undefined;
    const run = bits === 32 ? vector : (narrowed ?? code.op(`narrow_u${bits}`, vector));
    const first = sum(code, start, (half * code.lanes) / 2);
    prefetch(code, array, first, "store");
    code.write(`store_${bits}`, [], [elementAt(code, array, first), run]);
  }
}

function storeOne(code: Code, array: ArrayInMemory, { index, vectors, mask }: Write): void {
  const { address, elementBytes } = array;
  const bits = 8 * elementBytes;
  const isConsecutive = constantStride(index) === 1;
  if (isConsecutive && !mask) storeConsecutive(code, array, index.base, vectors);
  else if (isConsecutive && mask && bits < 64)
    code.write(`store_${bits}_where`, [], [address, index.base, ...vectors, mask]);
  else {
    // Lanes that share an element, as when one of a team stores its result, take less time one by one than in a scatter.
    const name = constantStride(index) === 0 && bits < 64 ? `store_${bits}_each` : `scatter_${bits}`;
    code.write(name, [], [address, indicesOf(code, index), ...vectors, mask ?? everyLane(code)]);
  }
}

/** Gives each lane the value before its own turn. Lanes outside the mask get any value. */
export function atomic(code: Code, { address }: ArrayInMemory, { index, vectors, mask, expected }: Atomic): Node {
  const rest = [...vectors, mask ?? everyLane(code)];
  if (expected) return code.write("compare_exchange", [], [address, indicesOf(code, index), expected, ...rest]);
  if (constantStride(index) === 0) return code.write("atomic_add_together", [], [address, index.base, ...rest]);
  return code.write("atomic_add", [], [address, indicesOf(code, index), ...rest]);
}
