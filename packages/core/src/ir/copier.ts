// Copies statements, from the outside in, so that a schedule can put one block in several places.

import type { Emitter } from "./emitter.ts";
import type { IrBlock, Node, Region, Statement } from "./nodes.ts";
import type { IrVariable } from "./program.ts";
import { withBlocks, withOperands } from "./rewrite.ts";
import { isValue, yieldOf } from "./walk.ts";

/** May emit something else in an original statement's place, and bind what that defines. True if it did. */
export type Interceptor = (statement: Statement, copier: Copier) => boolean;

/** Knows the copy of each original value. A value that has none stands for itself. */
export class Copier {
  readonly out: Emitter;
  readonly #intercept: Interceptor | undefined;
  readonly #parent: Copier | undefined;
  /** Keyed by the original value or variable, or by the number of a grid axis. */
  readonly #copies = new Map<Node | IrVariable | number, Node | IrVariable>();
  /** Statements that stand for a given value, and so are not copied. */
  readonly #given = new Set<Statement>();

  constructor(out: Emitter, intercept?: Interceptor, parent?: Copier) {
    this.out = out;
    this.#intercept = intercept;
    this.#parent = parent;
  }

  /** A copier that knows what this one does, and keeps what it learns to itself. */
  fork(intercept = this.#intercept): Copier {
    return new Copier(this.out, intercept, this);
  }

  of(original: Node): Node {
    return (this.#find(original) ?? original) as Node;
  }

  bind(originals: readonly Node[], copies: readonly Node[]): this {
    for (const [position, original] of originals.entries()) this.#copies.set(original, copies[position] as Node);
    return this;
  }

  /** As `bind`, for values whose own statements may yet come to be copied. */
  assume(originals: readonly Node[], value: Node): this {
    for (const original of originals) {
      this.#copies.set(original, value);
      this.#given.add(original);
    }
    return this;
  }

  /** Has each `gridIndex` of these axes that is copied from now on stand for the given value. */
  bindAxes(axes: readonly number[], indices: readonly Node[]): this {
    for (const [position, axis] of axes.entries()) this.#copies.set(axis, indices[position] as Node);
    return this;
  }

  copyAll(block: IrBlock): this {
    for (const statement of block) {
      if (!this.#isGiven(statement) && !this.#intercept?.(statement, this)) this.copy(statement);
    }
    return this;
  }

  /** Emits a region's statements for these arguments, and gives what it yields. */
  inline(region: Region, args: readonly Node[]): Node[] {
    const inner = this.fork().bind(region.parameters, args).copyAll(region.body.slice(0, -1));
    return yieldOf(region).map((value) => inner.of(value));
  }

  /** Copies one statement as it is, or with other operands. What it holds may still be intercepted. */
  copy(original: Statement, operands = original.operands.map((operand) => this.of(operand))): void {
    const index = original.op === "gridIndex" ? this.#find(original.axis) : undefined;
    const copy = index ?? this.out.emit(this.#renewed(withOperands(original, operands)));
    if (isValue(original)) this.#copies.set(original, copy as Node);
  }

  /** The statement with new values and variables in place of those that it defines, and with copies of its blocks. */
  #renewed(statement: Statement): Statement {
    const renew = <T extends Node | IrVariable>(original: T): T => {
      const copy = { ...original };
      this.#copies.set(original, copy);
      return copy;
    };
    let renewed = statement;
    if (renewed.op === "declare") renewed = { ...renewed, variable: renew(renewed.variable) };
    else if ("variable" in renewed)
      renewed = { ...renewed, variable: this.#find(renewed.variable) ?? renewed.variable };
    else if (renewed.op === "loop") renewed = { ...renewed, index: renew(renewed.index) };
    else if (renewed.op === "range") {
      const regions = renewed.regions.map((region) => ({ ...region, parameters: region.parameters.map(renew) }));
      renewed = { ...renewed, regions };
    }
    if ("results" in renewed) renewed = { ...renewed, results: renewed.results.map(renew) };
    return withBlocks(renewed, (block) => this.out.nested(() => this.copyAll(block)));
  }

  #find(original: Node | IrVariable | number): Node | IrVariable | undefined {
    for (let copier: Copier | undefined = this; copier !== undefined; copier = copier.#parent) {
      const copy = copier.#copies.get(original);
      if (copy !== undefined) return copy;
    }
    return undefined;
  }

  #isGiven(statement: Statement): boolean {
    for (let copier: Copier | undefined = this; copier !== undefined; copier = copier.#parent) {
      if (copier.#given.has(statement)) return true;
    }
    return false;
  }
}
