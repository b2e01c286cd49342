// Checks that a block is well formed, against the table of operations. Tests run it after every pass.

import type { IrBlock, Node, Range, Statement } from "./nodes.ts";
import { OPERATIONS, type TypeRule } from "./operations.ts";
import type { IrVariable, ValueType } from "./program.ts";
import { isBig, loadedType } from "./types.ts";
import { blocksOf, isValue, memoryOf, parametersOf, resultsOf, stepOf, writesMemory, yieldOf } from "./walk.ts";

const typesOf = (values: readonly Node[]): string => values.map(({ type }) => type).join();

function heldType(statement: Statement): ValueType | undefined {
  if ("variable" in statement) return statement.variable.type;
  return "array" in statement ? loadedType(statement.array.dtype) : undefined;
}

function typeProblem(statement: Statement): string | undefined {
  const { operands: rules, rest, result, types } = OPERATIONS[statement.op];
  const operands: readonly Node[] = statement.operands;
  if (operands.length < rules.length || (operands.length > rules.length && rest === undefined)) {
    return `has ${operands.length} operands`;
  }
  const slots = operands.map(({ type }, position): [ValueType, TypeRule] => [type, rules[position] ?? rest ?? "any"]);
  if (isValue(statement)) slots.push([statement.type, result as TypeRule]);
  const own = slots.find(([, rule]) => rule === "T")?.[0];
  if (own !== undefined && !types.includes(own)) return `is not for ${own}`;
  const fits = ([type, rule]: [ValueType, TypeRule]) =>
    rule === "any" || type === (rule === "T" ? own : rule === "held" ? heldType(statement) : rule);
  return slots.every(fits) ? undefined : `has the types ${slots.map(([type]) => type).join(", ")}`;
}

function rangeProblem(range: Range): string | undefined {
  const { kind, regions, operands, results } = range;
  if (regions.length !== (kind === "reduce" || kind === "scan" ? 2 : 1)) return `has ${regions.length} regions`;
  if (regions.some(({ body }) => body.at(-1)?.op !== "yield")) return "has a region that does not end in a yield";
  const terms = typesOf(yieldOf(stepOf(range)));
  if (typesOf(results) !== (kind.startsWith("arg") ? `${terms},int32` : terms)) return "has results unlike its terms";
  const [, combine] = regions;
  if (kind !== "reduce" || combine === undefined) return undefined;
  const agrees = typesOf(operands.slice(2)) === terms && typesOf(yieldOf(combine)) === terms;
  return agrees ? undefined : "has an identity or a combination unlike its terms";
}

function ownProblem(statement: Statement): string | undefined {
  if (statement.op === "range") return rangeProblem(statement);
  if (statement.op === "constant" && isBig(statement.type) !== (typeof statement.value === "bigint")) {
    return `holds a ${typeof statement.value}`;
  }
  return writesMemory(statement) && !memoryOf(statement)?.writable ? "writes to an input" : undefined;
}

/** Throws an Error that names the first fault. `stage` says what made the block. */
export function verify(body: IrBlock, stage: string): void {
  const defined = new Set<Node | IrVariable>();
  const inScope = new Set<Node | IrVariable>();

  /** `around` are the statements that hold the block, the innermost last. */
  function visit(block: IrBlock, around: readonly Statement[]): void {
    const own: (Node | IrVariable)[] = [];
    for (const statement of block) {
      const fail = (problem: string): never => {
        throw new Error(`after ${stage}, the IR is malformed: a ${statement.op} ${problem}`);
      };
      const define = (items: readonly (Node | IrVariable)[]): void => {
        for (const item of items) {
          if (defined.has(item)) fail("defines a value a second time");
          defined.add(item);
          inScope.add(item);
        }
      };
      if (OPERATIONS[statement.op] === undefined) fail("is no operation");
      const used = "variable" in statement && statement.op !== "declare" ? [statement.variable] : [];
      if (![...statement.operands, ...used].every((item) => inScope.has(item))) fail("uses what is not in scope");
      const problem = typeProblem(statement) ?? ownProblem(statement);
      if (problem !== undefined) fail(problem);
      if (statement.op === "breakIf" && around.findLast(({ op }) => op !== "when")?.op !== "loop") fail("has no loop");
      if (statement.op === "yield" && (around.at(-1)?.op !== "range" || statement !== block.at(-1))) fail("is astray");

      const parameters = parametersOf(statement);
      define(parameters);
      for (const inner of blocksOf(statement)) visit(inner, [...around, statement]);
      for (const parameter of parameters) inScope.delete(parameter);
      const made = statement.op === "declare" ? [statement.variable] : isValue(statement) ? [statement] : [];
      define([...made, ...resultsOf(statement)]);
      own.push(...made, ...resultsOf(statement));
    }
    for (const item of own) inScope.delete(item);
  }

  visit(body, []);
}
