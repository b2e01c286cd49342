// Neighbouring bytes, such as a pixel's channels, lie in at most two words. For a target that loads whole words, this
// pass loads those once for all of them.

import type { IrBlock, Node, Statement, StatementOf } from "../../ir/nodes.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { blocksOf, constantOf, flatten } from "../../ir/walk.ts";
import { type LinearForms, linearForms } from "../analysis/linear-forms.ts";
import { fieldOf } from "../legalize/elements.ts";

type Load = StatementOf<"load">;

const WINDOW_BYTES = 4;
/** A window takes two loads, so it pays from the third byte on. */
const MIN_SHARERS = 3;

/** Four bytes of one array. The first of its loads to come makes `loaded`. */
interface Window {
  /** Its first byte's constant distance from the base that its loads' indices share. */
  readonly start: number;
  loaded?: Node;
}

/** Notes the window of each load in the block that shares one. Only inputs qualify, as nothing can change them between. */
function findWindows(block: IrBlock, formOf: LinearForms, windows: Map<Statement, Window>): void {
  const byBase = new Map<string, { load: Load; offset: number }[]>();
  for (const load of block) {
    if (load.op !== "load" || load.array.writable || !["int8", "uint8"].includes(load.array.dtype)) continue;
    const { base, offset } = formOf(load.operands[0]);
    if (!byBase.get(base)?.push({ load, offset })) byBase.set(base, [{ load, offset }]);
  }
  for (const loads of byBase.values()) {
    loads.sort((a, b) => a.load.array.index - b.load.array.index || a.offset - b.offset);
    for (const [position, { load: first, offset: start }] of loads.entries()) {
      if (windows.has(first)) continue;
      const sharers = loads
        .slice(position, position + WINDOW_BYTES)
        .filter(({ load, offset }) => load.array === first.array && offset < start + WINDOW_BYTES);
      const window = { start };
      if (sharers.length >= MIN_SHARERS) for (const { load } of sharers) windows.set(load, window);
    }
  }
}

export function shareByteWindows(body: IrBlock): IrBlock {
  const windows = new Map<Statement, Window>();
  const formOf = linearForms();
  for (const block of [body, ...flatten(body).flatMap(blocksOf)]) findWindows(block, formOf, windows);
  if (windows.size === 0) return body;
  return rewrite(body, (statement, out, original) => {
    const window = windows.get(original);
    if (window === undefined || statement.op !== "load") return out.emit(statement);
    const [index, guard] = statement.operands;
    const { array } = statement;
    const position = formOf(original.operands[0] as Node).offset - window.start;
    if (window.loaded === undefined) {
      const operands = [out.add(index, -position), out.constant("bool", 1)] as const;
      window.loaded = out.emit({ op: "loadPacked", type: "int32", operands, array, count: WINDOW_BYTES });
    }
    const byte = fieldOf(out, array.dtype, window.loaded, 8 * position);
    return constantOf(guard) ? byte : out.select(guard, byte, 0);
  });
}
