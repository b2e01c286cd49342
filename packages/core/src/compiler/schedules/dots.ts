// Turns a sum of products of 8-bit loads into a shorter sum of the target's dot instruction.

import { Copier } from "../../ir/copier.ts";
import { type Emitter, indexValue } from "../../ir/emitter.ts";
import type { IrBlock, Node, Range, StatementOf } from "../../ir/nodes.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { constantOf, indexOf, isMovable, stepOf, yieldOf } from "../../ir/walk.ts";
import { stridesAlong } from "../analysis/strides.ts";
import { lengthBetween } from "./counting.ts";
import type { Planner } from "./planner.ts";

type Load = StatementOf<"load">;

const isByteLoad = (value: Node): value is Load => value.op === "load" && /^u?int8$/.test(value.array.dtype);

/** The two loads whose product is a range's term, if it is such a sum. */
function byteFactorsOf(range: Range): readonly [Load, Load] | undefined {
  const [term] = yieldOf(stepOf(range));
  if (range.kind !== "sum" || term?.op !== "mul") return undefined;
  const [left, right] = term.operands;
  return isByteLoad(left) && isByteLoad(right) ? [left, right] : undefined;
}

function obstacleTo(range: Range, loads: readonly [Load, Load], count: number): string | undefined {
  const { body } = stepOf(range);
  const strideOf = stridesAlong(body, [indexOf(range)]);
  if (!body.slice(0, -1).every(isMovable)) return "its steps do more than load from inputs";
  if (loads.some(({ operands: [index] }) => strideOf(index) !== 1)) return "its bytes are not neighbours";
  if (loads.some(({ operands: [, guard] }) => constantOf(guard) !== 1)) return "its indices may lie outside";
  // Fields of 16 bits hold either sign.
  return count === 4 && loads[0].array.dtype !== loads[1].array.dtype
    ? "one factor is signed and one is not"
    : undefined;
}

function sumOfDots(out: Emitter, range: Range, loads: readonly [Load, Load], count: 2 | 4, planner: Planner): Node {
  const [start, end] = range.operands;
  const step = stepOf(range);
  const packs = out.bitcast("int32", out.div(lengthBetween(out, start, end), count));
  const dots = out.region([indexValue()], (pack) => {
    const copier = new Copier(out).bind(step.parameters, [out.add(start, out.mul(pack, count))]);
    copier.copyAll(step.body.slice(0, -1));
    const [left, right] = loads.map(
      ({ array, operands: [index, guard] }): Node =>
        out.emit({ op: "loadPacked", type: "int32", operands: [copier.of(index), copier.of(guard)], array, count }),
    ) as [Node, Node];
    const unsigned = count === 4 && loads[0].array.dtype === "uint8";
    return [out.emit({ op: "dot", type: "int32", operands: [left, right, out.int(0)], count, unsigned })];
  });
  const [total] = out.range("sum", [out.int(0), packs], [dots]) as [Node];
  const length = planner.lengthOf(range);
  if (length && planner.ask((launch) => length(launch) % count === 0)) return total;
  const rest = out.region([indexValue()], (index) => new Copier(out).inline(step, [index]));
  return out.add(total, out.range("sum", [out.add(start, out.mul(packs, count)), end], [rest])[0] as Node);
}

export function useDots(body: IrBlock, planner: Planner): IrBlock {
  const { dotLength } = planner.target;
  if (dotLength === undefined) return body;
  return rewrite(body, (statement, out, _, replace) => {
    const loads = statement.op === "range" ? byteFactorsOf(statement) : undefined;
    if (loads === undefined || statement.op !== "range") return out.emit(statement);
    const obstacle = obstacleTo(statement, loads, dotLength);
    const sum = `The sum of ${loads.map(({ array }) => array.name).join(" × ")}`;
    planner.notes.push(
      obstacle ? `${sum} uses no integer dot: ${obstacle}.` : `${sum} uses integer dots of ${dotLength}.`,
    );
    if (obstacle !== undefined) return out.emit(statement);
    return replace(statement.results[0] as Node, sumOfDots(out, statement, loads, dotLength, planner));
  });
}
