// Writes one range as loops, for a team of any size. Each member folds its own steps, and the team then combines those.

import { unreachable } from "../../base/error.ts";
import { Copier } from "../../ir/copier.ts";
import { type Cell, Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node, Range, Region } from "../../ir/nodes.ts";
import type { ValueType } from "../../ir/program.ts";
import { extremesOf, isFloat } from "../../ir/types.ts";
import { constantOf, stepOf, yieldOf } from "../../ir/walk.ts";
import { forEachPiece } from "./counting.ts";
import type { Planner } from "./planner.ts";
import { forEachRound, type Round } from "./steps.ts";
import { ALONE, type Combine, type Team, variables } from "./teams.ts";

/** How many floats are added one after another, before their sum joins others of its size. */
export const BLOCK_LENGTH = 256;

type Bounds = readonly [start: Node, end: Node];

/**
 * Adds up the sums of blocks. Every 256 of them move up a level, so no term is ever added to a sum that is so much
 * larger that it is lost, as 1 is beside 2^24.
 */
export class BlockTotals {
  readonly #out: Emitter;
  readonly #middle: Cell;
  readonly #top: Cell;

  constructor(out: Emitter, type: ValueType) {
    this.#out = out;
    this.#middle = out.variable(out.constant(type, 0));
    this.#top = out.variable(out.constant(type, 0));
  }

  /** `ordinal` counts the blocks from 0. */
  add(block: Node, ordinal: Node): void {
    const out = this.#out;
    const middle = out.add(this.#middle.get(), block);
    const isFull = out.compare("eq", out.and(ordinal, BLOCK_LENGTH - 1), BLOCK_LENGTH - 1);
    this.#top.set(out.add(this.#top.get(), out.select(isFull, middle, 0)));
    this.#middle.set(out.select(isFull, 0, middle));
  }

  get(): Node {
    return this.#out.add(this.#top.get(), this.#middle.get());
  }
}

/** `total + term`. Where the term is a product, the addition joins it. */
export function accumulate(out: Emitter, total: Node, term: Node): Node {
  const [left, right, addend] = term.operands as readonly [Node, Node, Node];
  if (term.op === "dot" && constantOf(addend) === 0) return out.emit({ ...term, operands: [left, right, total] });
  if (term.op !== "mul" || !isFloat(term.type)) return out.add(total, term);
  return out.emit({ op: "multiplyAdd", type: term.type, operands: [left, right, total] });
}

/** The range's indices: one for each region that takes one. */
export function indicesOf({ regions }: Range): Node[] {
  return regions.flatMap(({ parameters }) => parameters.filter(({ op }) => op === "loopIndex"));
}

/** The sums that are directly nested in `sum`, from the outermost. */
export function levelsOf(sum: Range): Range[] {
  const step = stepOf(sum);
  const inner = step.body.find((each) => each.op === "range" && each.results[0] === yieldOf(step)[0]);
  return inner?.op === "range" && inner.kind === "sum" ? [sum, ...levelsOf(inner)] : [sum];
}

class RangeWriter {
  readonly #range: Range;
  readonly #copier: Copier;
  readonly #out: Emitter;
  readonly #team: Team;
  readonly #planner: Planner;
  readonly #bounds: Bounds;
  readonly #type: ValueType;

  constructor(range: Range, copier: Copier, team: Team, planner: Planner) {
    this.#range = range;
    this.#copier = copier;
    this.#out = copier.out;
    this.#team = team;
    this.#planner = planner;
    this.#bounds = [copier.of(range.operands[0]), copier.of(range.operands[1])];
    this.#type = range.results[0]?.type ?? "int32";
  }

  /** Gives the results. */
  write(): readonly Node[] {
    const out = this.#out;
    const { kind, regions, operands } = this.#range;
    const second = regions[1] as Region;
    switch (kind) {
      case "parallel":
        this.#forEachRound(this.#bounds, (round) => round.ifActive(() => this.#termsAt(round)));
        return [];
      case "sum":
        return this.#sum();
      case "scan":
        return [this.#scan(second)];
      case "maximum":
      case "minimum": {
        const combine: Combine = ([a], [b]) => [(kind === "maximum" ? out.max : out.min)(a as Node, b as Node)];
        return this.#reduce([this.#extreme(kind === "maximum" ? 0 : 1)], combine);
      }
      case "argMax":
      case "argMin":
        return this.#argExtreme(kind === "argMax" ? "gt" : "lt");
      case "reduce": {
        const identity = operands.slice(2).map((value) => this.#copier.of(value));
        return this.#reduce(identity, (a, b) => this.#copier.inline(second, [...a, ...b]));
      }
      default:
        return unreachable(kind);
    }
  }

  #forEachRound(bounds: Bounds, visit: (round: Round) => void): void {
    const [start, end] = bounds.map(constantOf) as [number?, number?];
    const length = start === undefined || end === undefined ? undefined : Math.max(end - start, 0);
    const range = this.#range;
    forEachRound(this.#copier, this.#team, { bounds, length, block: [range], direction: indicesOf(range) }, visit);
  }

  #termsAt({ copier, index }: Round): Node[] {
    return copier.inline(stepOf(this.#range), [index]);
  }

  #extreme(which: 0 | 1): Node {
    return this.#out.constant(this.#type, extremesOf(this.#type)[which]);
  }

  /** Gives this member's totals. `next` takes in the terms of one step, and its steps come in order. */
  #fold(identity: readonly Node[], next: (totals: Node[], terms: Node[], round: Round) => readonly Node[]): Node[] {
    const totals = variables(this.#out, identity);
    this.#forEachRound(this.#bounds, (round) =>
      round.ifActive(() => {
        const terms = this.#termsAt(round);
        totals.set(next(totals.get(), terms, round));
      }),
    );
    return totals.get();
  }

  #reduce(identity: readonly Node[], combine: Combine): readonly Node[] {
    return this.#team.reduce(
      this.#out,
      this.#fold(identity, (totals, terms) => combine(totals, terms)),
      combine,
    );
  }

  /** The best starts as the worst that there is, at the first index. So that stands if no term is better. */
  #argExtreme(beats: "gt" | "lt"): Node[] {
    const out = this.#out;
    const [start, end] = this.#bounds;
    const choose = (takesNew: Node, old: readonly Node[], next: readonly Node[]) =>
      old.map((value, position) => out.select(takesNew, next[position] as Node, value));
    const combine: Combine = (a, b) => {
      const [[aValue, aIndex], [bValue, bIndex]] = [a, b] as [[Node, Node], [Node, Node]];
      const winsTie = out.and(out.compare("eq", bValue, aValue), out.compare("lt", bIndex, aIndex));
      return choose(out.or(out.compare(beats, bValue, aValue), winsTie), a, b);
    };
    // A member notes the first index of the round, which all have in common, and adds its own place at the end.
    const place = this.#team.size === 1 ? out.int(0) : out.position("localIndex");
    const [best, first] = this.#fold(
      [this.#extreme(beats === "gt" ? 0 : 1), out.sub(start, place)],
      (old, [term], round) =>
        choose(out.compare(beats, term as Node, old[0] as Node), old, [term as Node, round.first]),
    ) as [Node, Node];
    const [value, index] = this.#team.reduce(out, [best, out.add(first, place)], combine) as [Node, Node];
    return [value, out.select(out.compare("lt", start, end), index, -1)];
  }

  /** `sumOf` gives the sum over one block. It is told the sum of the blocks before, unless it is the only one. */
  #inBlocks(sumOf: (bounds: Bounds, before?: Node) => Node): Node {
    const out = this.#out;
    const blockLength = BLOCK_LENGTH * this.#team.size;
    const steps = this.#planner.mostStepsOf(this.#range);
    if (!isFloat(this.#type) || (steps && this.#planner.ask((launch) => steps(launch) <= blockLength))) {
      return sumOf(this.#bounds);
    }
    const totals = new BlockTotals(out, this.#type);
    forEachPiece(out, this.#bounds, blockLength, (bounds, ordinal) => totals.add(sumOf(bounds, totals.get()), ordinal));
    return totals.get();
  }

  #sum(): readonly Node[] {
    const out = this.#out;
    const own = this.#inBlocks((bounds) => {
      const total = out.variable(out.constant(this.#type, 0));
      this.#forEachRound(bounds, (round) =>
        round.ifActive(() => {
          const term = this.#termsAt(round)[0] as Node;
          total.set(accumulate(out, total.get(), term));
        }),
      );
      return total.get();
    });
    return this.#team.reduce(out, [own], ([a], [b]) => [out.add(a as Node, b as Node)]);
  }

  #scan(each: Region): Node {
    const out = this.#out;
    return this.#inBlocks((bounds, before) => {
      const carry = out.variable(out.constant(this.#type, 0));
      this.#forEachRound(bounds, (round) => {
        const term = out.variable(out.constant(this.#type, 0));
        round.ifActive(() => term.set(this.#termsAt(round)[0] as Node));
        const [own, total] = this.#team.prefixSums(out, term.get());
        const inBlock = out.add(carry.get(), own);
        carry.set(out.add(carry.get(), total));
        round.ifActive(() => round.copier.inline(each, [round.index, before ? out.add(before, inBlock) : inBlock]));
      });
      return carry.get();
    });
  }
}

/** Emits a range in place of the original, and binds its results. */
export function writeRange(range: Range, copier: Copier, team: Team, planner: Planner): void {
  copier.bind(range.results, new RangeWriter(range, copier, team, planner).write());
}

/** A copier that writes each range as loops for one invocation. */
export function serialCopier(out: Emitter, planner: Planner): Copier {
  return new Copier(out, (statement, copier) => {
    if (statement.op === "range") writeRange(statement, copier, ALONE, planner);
    return statement.op === "range";
  });
}

/** The schedule that suits any target: each point runs its ranges by itself. */
export function serialize(body: IrBlock, planner: Planner): IrBlock {
  return serialCopier(new Emitter(), planner).copyAll(body).out.block;
}
