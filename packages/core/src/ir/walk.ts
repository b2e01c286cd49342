// Questions about statements, answered from the table of operations, and walks over blocks.

import type { IrBlock, Node, Range, Region, Statement, StatementOf } from "./nodes.ts";
import { OPERATIONS } from "./operations.ts";
import type { ArraySlot, ImageSlot, IrVariable } from "./program.ts";

const NONE: readonly never[] = [];

/** Whether a statement gives a value. */
export function isValue(statement: Statement): statement is Node {
  return OPERATIONS[statement.op].result !== undefined;
}

export function regionsOf(statement: Statement): readonly Region[] {
  return statement.op === "range" ? statement.regions : NONE;
}

/** The blocks directly inside a statement. */
export function blocksOf(statement: Statement): readonly IrBlock[] {
  if (statement.op === "when") return [statement.body, statement.otherwise];
  if (statement.op === "loop") return [statement.body];
  return statement.op === "range" ? regionsOf(statement).map(({ body }) => body) : NONE;
}

/** The values that a statement defines for the blocks inside it. */
export function parametersOf(statement: Statement): readonly Node[] {
  if (statement.op === "loop") return [statement.index];
  return statement.op === "range" ? regionsOf(statement).flatMap(({ parameters }) => parameters) : NONE;
}

/** The values that a statement defines for what follows it, other than itself. */
export function resultsOf(statement: Statement): readonly Node[] {
  return "results" in statement ? statement.results : NONE;
}

/** What a region gives back. */
export function yieldOf({ body }: Region): readonly Node[] {
  return (body.at(-1) as StatementOf<"yield">).operands;
}

/** Whether the blocks inside a statement may run more than once. */
export function repeats({ op }: Statement): boolean {
  return op === "loop" || op === "range";
}

/** Visits every statement in program order, each before those that it holds. `parent` is the one around it. */
export function forEachStatement(
  block: IrBlock,
  visit: (statement: Statement, parent: Statement | undefined) => void,
  parent?: Statement,
): void {
  for (const statement of block) {
    visit(statement, parent);
    for (const inner of blocksOf(statement)) forEachStatement(inner, visit, statement);
  }
}

/** Every statement of a block, at any depth, in program order. */
export function flatten(block: IrBlock): Statement[] {
  const statements: Statement[] = [];
  forEachStatement(block, (statement) => statements.push(statement));
  return statements;
}

/** The array or image that a statement reads or changes. */
export function memoryOf(statement: Statement): ArraySlot | ImageSlot | undefined {
  if ("array" in statement) return statement.array;
  return "image" in statement ? statement.image : undefined;
}

/** The array, image or variable that a statement reads or changes. */
export function stateOf(statement: Statement): ArraySlot | ImageSlot | IrVariable | undefined {
  return "variable" in statement ? statement.variable : memoryOf(statement);
}

export function changesState({ op }: Statement): boolean {
  const { effect } = OPERATIONS[op];
  return effect === "writes" || effect === "updates";
}

export function writesMemory(statement: Statement): boolean {
  return changesState(statement) && memoryOf(statement) !== undefined;
}

export function readsMemory(statement: Statement): boolean {
  return OPERATIONS[statement.op].effect !== "writes" && memoryOf(statement) !== undefined;
}

/** Which operand says whether an access takes place, where one does. */
export function guardPositionOf(statement: Statement): number | undefined {
  const position = memoryOf(statement) ? OPERATIONS[statement.op].operands.indexOf("bool") : -1;
  return position < 0 ? undefined : position;
}

export function guardOf(statement: Statement): Node | undefined {
  const position = guardPositionOf(statement);
  return position === undefined ? undefined : statement.operands[position];
}

/** Whether a statement gives the same value at every grid point, where its operands do. */
export function keepsUniform(statement: Statement): statement is Node {
  return OPERATIONS[statement.op].uniformity === "follows";
}

/** Whether a value is the same wherever its operands are. A load carries its guard, so it is safe anywhere. */
export function isMovable(statement: Statement): statement is Node {
  const { effect, result } = OPERATIONS[statement.op];
  return result !== undefined && (effect === "none" || (effect === "reads" && memoryOf(statement)?.writable === false));
}

export function constantOf(value: Node | undefined): number | bigint | undefined {
  return value?.op === "constant" ? value.value : undefined;
}

/** The region that a range runs for each index. */
export function stepOf({ regions }: Range): Region {
  return regions[0] as Region;
}

/** The index that a range's step takes. */
export function indexOf(range: Range): Node {
  return stepOf(range).parameters[0] as Node;
}
