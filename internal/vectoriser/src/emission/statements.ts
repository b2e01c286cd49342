// Emits a step's statements. Where the points agree, branches and loops are real ones. Where they may not, all go
// through both sides, under masks that say whom each side is for.

import { type ExtendedStatement, type ExtendedValue, type IrVariable, writesMemory } from "@halyard/core/plugin";
import { straightCost } from "../analysis/cost.ts";
import { flatten, type Statement } from "../analysis/statements.ts";
import type { Code } from "../ir/code.ts";
import type { Local, Node, Scope } from "../ir/graph.ts";
import { sum } from "../ir/scalars.ts";
import { blend, fromScalar, fromVectors, intersect, type Lanes, splat32, union, vectorOf } from "../lanes/lanes.ts";
import { lacking, operate } from "../lanes/operations.ts";
import { at } from "../lists.ts";
import type { Phases } from "../phases.ts";
import { type Masks, type Step, Values } from "./values.ts";

interface Loop {
  readonly exit: Scope;
  /** For each group, the lanes that have not left; undefined where all leave together. */
  readonly running: readonly Local[] | undefined;
}

/** A side of a varying `when` that takes less than this, for each point, is cheaper than a branch around it. */
const MIN_SKIPPED_NANOSECONDS = 0.9;

/** So many take a few milliseconds to emit. */
const STATEMENTS_PER_PHASE = 1000;

export class StatementEmitter {
  readonly #step: Step;
  readonly #code: Code;
  readonly #values: Values;
  /** A local for each vector of each group. A uniform variable has only the first group's. */
  readonly #variables = new Map<IrVariable, Local[][]>();
  #emitted = 0;

  constructor(step: Step) {
    this.#step = step;
    this.#code = step.code;
    this.#values = new Values(step);
  }

  /** `loop` is the innermost one around the statements. */
  *emit(statements: readonly ExtendedStatement[], entering: Masks, loop?: Loop): Phases {
    const values = this.#values;
    const { speculation } = this.#step;
    let masks = entering;
    for (const statement of statements) {
      if (++this.#emitted % STATEMENTS_PER_PHASE === 0) yield;
      const branches = "body" in statement || statement.op === "breakIf";
      if (branches || "array" in statement) speculation?.check();
      if (branches) values.flush();
      if (writesMemory(statement)) speculation?.end();
      switch (statement.op) {
        case "load":
        case "loadPacked":
          values.load(statement, masks);
          break;
        case "store":
          values.store(statement, masks);
          break;
        case "atomicAdd":
        case "compareExchange":
          values.atomic(statement, masks);
          break;
        case "barrier":
          // A workgroup's vectors run each statement together, so only the stores that are held back can be late.
          values.flush();
          break;
        case "atomicMin":
        case "atomicMax":
        case "loadWords":
        case "storeWords":
        case "loadChannel":
        case "storePixel":
          lacking(statement.op);
          break;
        case "declare":
          this.#declare(statement);
          break;
        case "get":
          this.#get(statement);
          break;
        case "set":
          this.#set(statement, masks);
          break;
        case "when":
          yield* this.#when(statement, masks, loop);
          if (flatten([statement]).some(({ op }) => op === "breakIf")) masks = this.#stillRunning(masks, loop);
          break;
        case "loop":
          yield* this.#loop(statement, masks);
          break;
        case "breakIf":
          this.#breakIf(statement, masks, loop as Loop);
          masks = this.#stillRunning(masks, loop);
          break;
        default:
          values.compute(statement);
      }
    }
    speculation?.check();
    values.flush();
  }

  #varies(subject: ExtendedStatement | IrVariable): boolean {
    return this.#step.divergence.varying.has(subject);
  }

  #scalarOf(uniform: ExtendedValue): Node {
    return at(this.#values.of(uniform), 0).scalar as Node;
  }

  #anyOf(masks: readonly Node[]): Node {
    return this.#code.op("v.any_true", union(this.#code, masks));
  }

  /** Those of `masks` for which a bool holds. */
  #where(masks: Masks, conditions: readonly Lanes[]): Node[] {
    return conditions.map((condition, group) => intersect(this.#code, masks?.[group], vectorOf(condition)));
  }

  #stillRunning(masks: Masks, loop: Loop | undefined): Masks {
    const code = this.#code;
    return loop?.running?.map((running, group) => intersect(code, masks?.[group], code.get(running))) ?? masks;
  }

  #declare({ variable, operands: [initial] }: Statement<"declare">): void {
    const groups = this.#values.of(initial).slice(0, this.#varies(variable) ? undefined : 1);
    this.#variables.set(
      variable,
      groups.map(({ vectors }) => vectors.map((vector) => this.#code.variable(vector))),
    );
  }

  #get(statement: Statement<"get">): void {
    const groups = this.#variables.get(statement.variable) as Local[][];
    this.#values.define(statement, (group) => {
      const vectors = at(groups, group).map((local) => this.#code.get(local));
      return fromVectors(this.#code, statement.type, vectors, !this.#varies(statement));
    });
  }

  #set(statement: Statement<"set">, masks: Masks): void {
    const code = this.#code;
    const isMasked = masks && this.#step.divergence.maskedSets.has(statement);
    for (const [group, locals] of (this.#variables.get(statement.variable) as Local[][]).entries()) {
      let { vectors } = at(this.#values.of(statement.operands[0]), group);
      if (isMasked) {
        const before = locals.map((local) => code.get(local));
        vectors = blend(code, at(masks, group), vectors, before);
      }
      for (const [half, local] of locals.entries()) code.set(local, at(vectors, half));
    }
  }

  *#when(statement: Statement<"when">, masks: Masks, loop: Loop | undefined): Phases {
    const code = this.#code;
    const {
      body,
      otherwise,
      operands: [condition],
    } = statement;
    if (!this.#varies(statement)) {
      yield* code.whenInPhases(
        this.#scalarOf(condition),
        () => this.emit(body, masks, loop),
        () => this.emit(otherwise, masks, loop),
      );
      return;
    }
    const conditions = this.#values.of(condition);
    const negations = conditions.map((lanes) => operate(code, { op: "not", type: "bool" }, [lanes]));
    for (const [side, holds] of [
      [body, conditions],
      [otherwise, negations],
    ] as const) {
      const taking = this.#where(masks, holds);
      const emitSide = () => this.emit(side, taking, loop);
      yield* isCheap(side) ? emitSide() : code.whenInPhases(this.#anyOf(taking), emitSide);
    }
  }

  *#loop(statement: Statement<"loop">, masks: Masks): Phases {
    const code = this.#code;
    const values = this.#values;
    const {
      index,
      body,
      operands: [start, end],
    } = statement;
    if (flatten(body).some(writesMemory)) this.#step.speculation?.end();
    const running = this.#varies(statement)
      ? this.#step.positions.map((_, group) => code.variable(masks?.[group] ?? splat32(code, -1)))
      : undefined;
    // The index is the start plus a uniform count, so it keeps the start's linear form.
    const counter = code.variable(this.#varies(start) ? code.i32(0) : this.#scalarOf(start));
    const anyEntering = masks && this.#anyOf(masks);

    const emitRound = function* (this: StatementEmitter, exit: Scope): Phases {
      const count = fromScalar(code, "int32", code.get(counter));
      values.define(index, (group) =>
        this.#varies(start) ? operate(code, { op: "add", type: "int32" }, [at(values.of(start), group), count]) : count,
      );
      const inside = values
        .of(index)
        .map((lanes, group) => operate(code, { op: "lt", type: "bool" }, [lanes, at(values.of(end), group)]));
      let active = running?.map((local) => code.get(local)) ?? masks;
      if (running && (this.#varies(start) || this.#varies(end))) {
        active = this.#where(active, inside);
        this.#keepRunning({ exit, running }, active);
      } else {
        code.exitUnless(exit, at(inside, 0).scalar as Node);
        // A bound that was loaded for no one may be anything.
        if (anyEntering) code.exitUnless(exit, anyEntering);
      }
      yield* this.emit(body, active, { exit, running });
      code.set(counter, sum(code, count.scalar as Node, 1));
    };
    yield* code.loopInPhases(emitRound.bind(this));
  }

  #breakIf({ operands: [condition] }: Statement<"breakIf">, masks: Masks, loop: Loop): void {
    const code = this.#code;
    if (!loop.running) {
      code.exitIf(loop.exit, this.#scalarOf(condition));
      return;
    }
    const staying = loop.running.map((local, group) => {
      const [running, mask] = [code.get(local), masks?.[group]];
      const holds = vectorOf(at(this.#values.of(condition), group));
      return code.op("v.andnot", running, mask === running ? holds : intersect(code, mask, holds));
    });
    this.#keepRunning(loop, staying);
  }

  #keepRunning({ exit, running = [] }: Loop, masks: readonly Node[]): void {
    for (const [group, local] of running.entries()) this.#code.set(local, at(masks, group));
    this.#code.exitUnless(exit, this.#anyOf(masks));
  }
}

function isCheap(side: readonly ExtendedStatement[]): boolean {
  return straightCost(side) < MIN_SKIPPED_NANOSECONDS && !side.some((statement) => "body" in statement);
}
