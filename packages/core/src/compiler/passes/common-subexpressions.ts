import type { IrStatement, IrValue } from "../../ir/program.ts";
import { withBlocks, withOperands } from "../../ir/rewrite.ts";
import { forEachStatement, type IrBlock, isValue, stateOf, writesMemory } from "../../ir/walk.ts";

/** What sets a value apart from others with its operation, type and operands. */
function detailOf(value: IrValue): unknown {
  if (value.op === "constant") return Object.is(value.value, -0) ? "-0" : value.value;
  if (value.op === "scalar") return value.scalar.index;
  if (value.op === "gridIndex") return value.axis;
  return value.op === "loadChannel" ? value.channel : "";
}

/** Replaces a value by an equal one that is in scope. Two reads are equal where nothing can have written between. */
export function share(body: IrBlock): IrBlock {
  const available = new Map<string, IrValue>();
  const replacements = new Map<IrValue, IrValue>();
  // An array or a variable gets a new number at each write.
  const numbers = new Map<object, number>();
  let nextNumber = 0;

  function numberOf(item: object): number {
    if (!numbers.has(item)) numbers.set(item, nextNumber++);
    return numbers.get(item) as number;
  }

  function noteWrite(statement: IrStatement): void {
    if (writesMemory(statement) || statement.op === "set") numbers.delete(stateOf(statement) as object);
  }

  function keyOf(value: IrValue): string {
    const state = stateOf(value);
    let key = `${value.op} ${value.type} ${detailOf(value)} ${state ? numberOf(state) : ""}`;
    for (const operand of value.operands) key += ` ${numberOf(operand)}`;
    return key;
  }

  function visit(block: IrBlock): IrBlock {
    const statements: IrStatement[] = [];
    const keys: string[] = [];
    for (const original of block) {
      // A write late in a loop comes before the reads of its next round.
      if (original.op === "loop") forEachStatement(original.body, noteWrite);
      const statement = withBlocks(withOperands(original, replacements), visit);
      noteWrite(statement);
      let kept = statement;
      if (isValue(statement) && statement.op !== "atomicAdd") {
        const key = keyOf(statement);
        kept = available.get(key) ?? statement;
        if (kept === statement) {
          available.set(key, statement);
          keys.push(key);
        }
      }
      if (kept === statement) statements.push(statement);
      if (kept !== original && isValue(original)) replacements.set(original, kept as IrValue);
    }
    for (const key of keys) available.delete(key);
    return statements;
  }

  return visit(body);
}
