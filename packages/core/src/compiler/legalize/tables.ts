// A kernel's tables become parts of one array of words, or of two if some hold 64-bit values.

import { DTYPE_TRAITS } from "../../base/dtype.ts";
import { writeScalar } from "../../contract/scalars.ts";
import type { IrBlock } from "../../ir/nodes.ts";
import type { ArraySlot, ValueType } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { loadedType, signedOf } from "../../ir/types.ts";
import { type Planner, storeIn } from "../schedules/planner.ts";
import type { TracedKernel } from "../traced.ts";

interface Words {
  readonly type: ValueType;
  readonly bytes: Uint8Array;
}

/** Where each table lies. */
export type PackedTables = ReadonlyMap<ArraySlot, { readonly words: Words; readonly start: number }>;

export function packTables({ tables }: TracedKernel): PackedTables {
  const packed = new Map<ArraySlot, { words: Words; start: number }>();
  for (const type of ["int32", "int64"] as const) {
    const members = [...tables].filter(([{ dtype }]) => signedOf(loadedType(dtype)) === type);
    const { bytes: wordBytes } = DTYPE_TRAITS[type];
    // A guarded load may read element 0 of an empty table.
    const length = members.reduce((total, [, values]) => total + values.length, 1);
    const words = { type, bytes: new Uint8Array(length * wordBytes) };
    const view = new DataView(words.bytes.buffer);
    let next = 0;
    for (const [table, values] of members) {
      packed.set(table, { words, start: next });
      for (const value of values) writeScalar(view, wordBytes * next++, loadedType(table.dtype), value);
    }
  }
  return packed;
}

export function lowerTables(body: IrBlock, tables: PackedTables, planner: Planner): IrBlock {
  const slots = new Map<Words, ArraySlot>();
  return rewrite(body, (statement, out) => {
    const table = statement.op === "load" ? tables.get(statement.array) : undefined;
    if (table === undefined || statement.op !== "load") return out.emit(statement);
    const { words, start } = table;
    const slot = slots.get(words) ?? planner.newArray("tables", words.type, false, words);
    slots.set(words, slot);
    return storeIn(slot, statement.type, () => start).load(out, ...statement.operands);
  });
}
