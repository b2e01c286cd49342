// A step runs several invocations at once, one in each lane of a few vectors. A value is "varying" if it can differ
// between them, and "uniform" if not. A uniform value is computed once, and a branch on one is a real branch. Where the
// invocations may take a branch differently ("diverge"), both sides run, each under a mask of the lanes that it is for.

import type { ExtendedStatement, IrVariable } from "@halyard/core/plugin";
import { flatten } from "./statements.ts";

export interface Divergence {
  /** Values and variables that can differ, and each `when` or loop that the points may not take together. */
  readonly varying: ReadonlySet<ExtendedStatement | IrVariable>;
  /** Each `set` that must spare the inactive points, because they may yet read the variable. */
  readonly maskedSets: ReadonlySet<ExtendedStatement>;
}

/** `axes` are the grid's axes along which the points of a step lie. */
export function findDivergence(block: readonly ExtendedStatement[], axes: readonly number[]): Divergence {
  const varying = new Set<ExtendedStatement | IrVariable>();
  const maskedSets = new Set<ExtendedStatement>();
  /** For each variable, the innermost varying `when` or loop around its declaration. */
  const homes = new Map<IrVariable, ExtendedStatement | undefined>();
  const soleReaders = findSoleReaders(block);

  /**
   * `region` is the innermost varying `when` or loop around the statements, and `loop` the innermost loop. `parted`
   * says that a varying `when` lies between them and `loop`.
   */
  function visit(
    statements: readonly ExtendedStatement[],
    region?: ExtendedStatement,
    loop?: ExtendedStatement,
    parted = false,
  ): void {
    for (const statement of statements) {
      const varies = statement.operands.some((operand) => varying.has(operand));
      const mark = (subject: ExtendedStatement | IrVariable, condition: boolean) => condition && varying.add(subject);
      switch (statement.op) {
        case "gridIndex":
          mark(statement, axes.includes(statement.axis));
          break;
        case "localIndex":
        case "atomicAdd":
        case "compareExchange":
          varying.add(statement);
          break;
        case "shuffle":
          // From one source, a whole workgroup gets one value. With `axes`, the step has several workgroups.
          mark(statement, axes.length > 0 ? varies : varying.has(statement.operands[1]));
          break;
        case "get":
          mark(statement, varying.has(statement.variable));
          break;
        case "declare":
          homes.set(statement.variable, region);
          mark(statement.variable, varies);
          break;
        case "set":
          if (region !== homes.get(statement.variable) && (!region || region !== soleReaders.get(statement.variable))) {
            maskedSets.add(statement);
          }
          mark(statement.variable, varies || maskedSets.has(statement));
          break;
        case "when":
          mark(statement, varies);
          for (const body of [statement.body, statement.otherwise]) {
            visit(body, varies ? statement : region, loop, parted || varies);
          }
          break;
        case "loop":
          mark(statement, varies);
          mark(statement.index, varying.has(statement.operands[0]));
          visit(statement.body, varying.has(statement) ? statement : region, statement);
          break;
        case "breakIf":
          mark(loop as ExtendedStatement, varies || parted);
          break;
        default:
          mark(statement, varies);
      }
    }
  }

  // A variable or a break can make what came before it vary.
  for (let known = -1; known < varying.size; ) {
    known = varying.size;
    visit(block);
  }
  return { varying, maskedSets };
}

/**
 * The loop that follows a variable's declaration and holds all its reads. A point that has left it is done with the
 * variable.
 */
function findSoleReaders(
  block: readonly ExtendedStatement[],
  readers = new Map<IrVariable, ExtendedStatement | undefined>(),
) {
  const declared = new Set<IrVariable>();
  for (const statement of block) {
    if (statement.op === "declare") declared.add(statement.variable);
    for (const inner of flatten([statement])) {
      if (inner.op !== "get" || !declared.has(inner.variable)) continue;
      const isSole = !readers.has(inner.variable) || readers.get(inner.variable) === statement;
      readers.set(inner.variable, isSole && statement.op === "loop" ? statement : undefined);
    }
    if ("body" in statement) findSoleReaders(statement.body, readers);
    if (statement.op === "when") findSoleReaders(statement.otherwise, readers);
  }
  return readers;
}
