// For a dry run, whose one result is any fault that it finds. Most indices are linear in the loops around them, and such
// a loop need not run every round.
//
// Its ends alone would not do, as an index may wrap around to the inside. So it runs the rounds 0, 1, 2, 4, 8… and the
// last. An index that is inside at the rounds 0 and m, with no wrapping, is within one size of the inside up to round 2m.
// That is too near to wrap, as sizes are below 2^31. So if it is inside at 2m, it is inside in between.

import { Copier } from "../../ir/copier.ts";
import type { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { blocksOf, changesState, isValue, memoryOf, parametersOf, stepOf } from "../../ir/walk.ts";

/** How a value changes from round to round. A bounds check of linear indices is "inside", and its negation "outside". */
type Change = "none" | "linear" | "inside" | "outside" | "any";

function changeOf({ op, type }: Node, [left = "none", right = "none", ...rest]: readonly Change[]): Change {
  const all = [left, right, ...rest];
  if (all.every((change) => change === "none")) return "none";
  const only = (change: Change) => all.every((each) => each === change || each === "none");
  if (op === "and" && only("inside")) return "inside";
  if (op === "not" && left === "inside") return "outside";
  if (!only("linear")) return "any";
  if (op === "lt") return right === "none" ? "inside" : "any";
  const keepsLinear = op === "mul" ? left !== right : ["add", "sub", "neg", "bitcast"].includes(op);
  return keepsLinear && (type === "int32" || type === "uint32") ? "linear" : "any";
}

/** Whether all that depends on `index` in the block is checks of bounds, which report to the array of the index `log`. */
function isLinearIn(index: Node, block: IrBlock, log: number): boolean {
  const changes = new Map<Statement, Change>([[index, "linear"]]);
  const visit = (statement: Statement): boolean => {
    const operands = statement.operands.map((operand) => changes.get(operand) ?? "none");
    if (changesState(statement) || statement.op === "breakIf") return false;
    if (isValue(statement)) {
      changes.set(statement, changeOf(statement, operands));
      return true;
    }
    const isReport = statement.op === "when" && statement.body.some((each) => memoryOf(each)?.index === log);
    if (isReport) return operands[0] === "none" || operands[0] === "outside";
    return operands.every((change) => change === "none") && blocksOf(statement).every((inner) => inner.every(visit));
  };
  return block.every(visit);
}

function loopOverSamples(out: Emitter, start: Node, end: Node, body: (index: Node) => void): void {
  const last = out.sub(out.sub(end, start), 1);
  const bits = out.sub(32, out.unary("countLeadingZeros", last));
  out.loop(0, out.select(out.compare("lt", start, end), out.add(bits, 2), 0), (round) => {
    const doubled = out.select(out.compare("eq", round, 0), 0, out.shl(1, out.sub(round, 1)));
    body(out.add(start, out.select(out.compare("gt", round, bits), last, doubled)));
  });
}

export function sampleRounds(body: IrBlock, log: number): IrBlock {
  return rewrite(body, (statement, out) => {
    const isParallel = statement.op === "range" && statement.kind === "parallel";
    const block = isParallel ? stepOf(statement).body.slice(0, -1) : statement.op === "loop" && statement.body;
    const indices = parametersOf(statement);
    if (!block || !isLinearIn(indices[0] as Node, block, log)) return out.emit(statement);
    const [start, end] = statement.operands as [Node, Node];
    loopOverSamples(out, start, end, (index) => new Copier(out).bind(indices, [index]).copyAll(block));
    return undefined;
  });
}
