import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import { OPERATIONS } from "../../ir/operations.ts";
import { withBlocks, withReplacements } from "../../ir/rewrite.ts";
import { changesState, forEachStatement, isValue, repeats, stateOf } from "../../ir/walk.ts";

/** What sets a value apart from others with its operation, type and operands. */
function detailOf(value: Node): unknown {
  if (value.op === "constant") return Object.is(value.value, -0) ? "-0" : value.value;
  if (value.op === "scalar") return value.scalar.index;
  if ("axis" in value) return value.axis;
  if ("channel" in value) return value.channel;
  if (value.op === "dot") return `${value.count} ${value.unsigned}`;
  return "count" in value ? value.count : "";
}

/** Equal for equal values, given numbers that are equal for equal operands, and for equal contents of what they read. */
export function valueKey(value: Node, state: number | string, numberOf: (operand: Node) => number): string {
  let key = `${value.op} ${value.type} ${detailOf(value)} ${state}`;
  for (const operand of value.operands) key += ` ${numberOf(operand)}`;
  return key;
}

/** Replaces a value by an equal one that is in scope. Two reads are equal where nothing can have written between. */
export function eliminateCommonSubexpressions(body: IrBlock): IrBlock {
  const available = new Map<string, Node>();
  const replacements = new Map<Node, Node>();
  // An array or a variable gets a new number at each write. At a barrier all do, as others' writes show there.
  const valueNumbers = new Map<object, number>();
  const stateNumbers = new Map<object, number>();
  let nextNumber = 0;

  function numberOf(numbers: Map<object, number>, item: object): number {
    let number = numbers.get(item);
    if (number === undefined) {
      number = nextNumber++;
      numbers.set(item, number);
    }
    return number;
  }

  const numberOfValue = (value: Node) => numberOf(valueNumbers, value);

  function noteWrite(statement: Statement): void {
    if (changesState(statement)) stateNumbers.delete(stateOf(statement) as object);
    else if (statement.op === "barrier") stateNumbers.clear();
  }

  function keyOf(value: Node): string {
    const state = stateOf(value);
    return valueKey(value, state ? numberOf(stateNumbers, state) : "", numberOfValue);
  }

  function visit(block: IrBlock): IrBlock {
    const statements: Statement[] = [];
    const keys: string[] = [];
    for (const original of block) {
      // A write late in a loop comes before the reads of its next round.
      if (repeats(original)) forEachStatement([original], noteWrite);
      const statement = withBlocks(withReplacements(original, replacements), visit);
      noteWrite(statement);
      let kept = statement;
      if (isValue(statement) && OPERATIONS[statement.op].effect !== "updates") {
        const key = keyOf(statement);
        kept = available.get(key) ?? statement;
        if (kept === statement) {
          available.set(key, statement);
          keys.push(key);
        }
      }
      if (kept === statement) statements.push(statement);
      if (kept !== original && isValue(original)) replacements.set(original, kept as Node);
    }
    for (const key of keys) available.delete(key);
    return statements;
  }

  return visit(body);
}
