// Joins the loads, or the stores, of neighbouring elements into accesses of whole aligned words.

import { DTYPE_TRAITS } from "../../base/dtype.ts";
import { boundValue, type Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node, Statement, StatementOf } from "../../ir/nodes.ts";
import type { ArraySlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { blocksOf, constantOf, flatten, memoryOf } from "../../ir/walk.ts";
import { alignmentTest } from "../analysis/alignment.ts";
import { type LinearForms, linearForms } from "../analysis/linear-forms.ts";
import { fieldOf } from "../legalize/elements.ts";
import { times } from "../schedules/counting.ts";
import type { Planner } from "../schedules/planner.ts";

type Access = StatementOf<"load" | "store">;

/** Accesses of one kind to one array, by their constant distance from a common base. */
type Neighbours = Map<number, Access>;

/** One wide access. A load is made where its first member was, and a store where its last was. */
interface Wide {
  /** In the order of their elements. */
  readonly members: readonly Access[];
  /** For a load its words, once it is made; for a store the values that have come so far. */
  readonly values: Map<number, Node>;
}

const bytesOf = ({ dtype }: ArraySlot): number => DTYPE_TRAITS[dtype].bytes;

function isCandidate(statement: Statement): statement is Access {
  if (statement.op !== "load" && statement.op !== "store") return false;
  const { array, operands } = statement;
  return constantOf(operands[1]) === 1 && !("length" in array) && array.dtype !== "float16" && bytesOf(array) <= 4;
}

/** The sets of a block's accesses that can be brought together without passing anything that they conflict with. */
function findNeighbours(block: IrBlock, formOf: LinearForms): Neighbours[] {
  const found: Neighbours[] = [];
  const open = new Map<unknown, { op: Access["op"]; byBase: Map<string, Neighbours> }>();
  for (const statement of block) {
    if (blocksOf(statement).length > 0 || statement.op === "barrier" || statement.op === "breakIf") open.clear();
    if (!isCandidate(statement)) {
      open.delete(memoryOf(statement));
      continue;
    }
    const { op, array } = statement;
    const { base, offset } = formOf(statement.operands[0]);
    let state = open.get(array);
    // Stores from another base, or to an element that has one waiting, may be to the same element.
    if (state?.op !== op || (op === "store" && state.byBase.get(base)?.has(offset) !== false))
      state = { op, byBase: new Map() };
    open.set(array, state);
    let neighbours = state.byBase.get(base);
    if (neighbours === undefined) {
      neighbours = new Map();
      state.byBase.set(base, neighbours);
      found.push(neighbours);
    }
    neighbours.set(offset, statement);
  }
  return found;
}

function wordOf(out: Emitter, array: ArraySlot, values: readonly Node[]): Node {
  const bits = 8 * bytesOf(array);
  if (bits === 32) return out.bitcast("int32", values[0] as Node);
  return values
    .map((value, at) => out.shl(out.and(value, 2 ** bits - 1), at * bits))
    .reduce((word, field) => out.or(word, field));
}

export function widenAccesses(body: IrBlock, planner: Planner): IrBlock {
  const maxWords = planner.target.workgroups?.accessWords ?? 0;
  const formOf = linearForms();
  const isAligned = alignmentTest(planner);
  const wides = new Map<Statement, Wide>();
  for (const neighbours of [body, ...flatten(body).flatMap(blocksOf)].flatMap((block) =>
    findNeighbours(block, formOf),
  )) {
    for (const [offset, first] of [...neighbours].sort(([a], [b]) => a - b)) {
      for (let words = maxWords; words >= 1 && !wides.has(first); words /= 2) {
        const members = times((4 * words) / bytesOf(first.array), (at) => neighbours.get(offset + at));
        if (members.length < 2 || !members.every((member) => member !== undefined)) continue;
        if (!isAligned(first.array, formOf(first.operands[0]), members.length)) continue;
        const wide = { members, values: new Map() };
        for (const member of members) wides.set(member, wide);
      }
    }
  }
  if (wides.size === 0) return body;

  return rewrite(body, (statement, out, original) => {
    const wide = wides.get(original);
    if (wide === undefined || (statement.op !== "load" && statement.op !== "store")) return out.emit(statement);
    const { members, values } = wide;
    const { array } = statement;
    const position = members.indexOf(original as Access);
    const perWord = 4 / bytesOf(array);
    const count = members.length / perWord;
    const start = () => out.add(statement.operands[0], -position);
    if (statement.op === "store") {
      if (values.set(position, statement.operands[2]).size < members.length) return undefined;
      const words = times(count, (word) =>
        wordOf(
          out,
          array,
          times(perWord, (at) => values.get(word * perWord + at) as Node),
        ),
      );
      return out.emit({ op: "storeWords", operands: [start(), ...words], array });
    }
    if (values.size === 0) {
      const { results } = out.emit({
        op: "loadWords",
        operands: [start()],
        array,
        results: times(count, () => boundValue("int32")),
      });
      for (const [word, result] of results.entries()) values.set(word, result);
    }
    const word = values.get(Math.floor(position / perWord)) as Node;
    return perWord === 1
      ? out.bitcast(statement.type, word)
      : fieldOf(out, array.dtype, word, ((position % perWord) * 32) / perWord);
  });
}
