// Nearly every step of a stencil or a resize lies far from the array's edges, so its bounds checks hold and its clamps
// change nothing. An interior function therefore checks that once for the step, and then runs as if they were not there.
// Where the check fails it gives up, and the edge function does the step again. That is only sound while the step has
// written no memory, so from its first store on, nothing more is assumed.

import type { ExtendedValue } from "@halyard/core/plugin";
import type { Assumptions } from "../analysis/assumptions.ts";
import type { Code } from "../ir/code.ts";
import type { Node, Scope } from "../ir/graph.ts";
import { splitOffset, sum } from "../ir/scalars.ts";
import { fromConstant, type Lanes, splat, union, vectorOf } from "../lanes/lanes.ts";
import { constantStride, linearOf } from "../lanes/linear.ts";
import { at } from "../lists.ts";

/** For each relation: which of several values is likeliest to break it, the comparison that says so, and its order. */
const RELATIONS = {
  lt_u: { worst: "i32v.max_u", broken: "i32v.ge_u", ordered: "i32.le_u" },
  le_s: { worst: "i32v.max_s", broken: "i32v.gt_s", ordered: "i32.le_s" },
  ge_s: { worst: "i32v.min_s", broken: "i32v.lt_s", ordered: "i32.le_s" },
} as const;

/** The claim that some 32-bit integers all stand in `relation` to `bound`. */
interface Claim {
  readonly relation: keyof typeof RELATIONS;
  readonly bound: Node;
  /** Evenly spaced lanes, as the least and the greatest offset from a scalar. Checking those two checks them all. */
  readonly ranges: Map<Node, [low: number, high: number]>;
  readonly vectors: Set<Node>;
}

/** Offsets below this cannot span 2^32, so a range that wraps shows it by ending below its start. */
const MAX_OFFSET = 2 ** 24;

export class Speculation {
  readonly #code: Code;
  readonly #assumptions: Assumptions;
  readonly #exit: Scope;
  readonly #claims = new Map<string, Claim>();
  /** Scalars that must not be 0. */
  readonly #conditions = new Set<Node>();
  /** Masks that must be empty. */
  readonly #breaches = new Set<Node>();
  #ended = false;

  /** Giving up is a branch to `exit`. */
  constructor(code: Code, assumptions: Assumptions, exit: Scope) {
    this.#code = code;
    this.#assumptions = assumptions;
    this.#exit = exit;
  }

  /** `lanes`, or the simpler form that `value` is assumed to have. That holds from the next `check` on. */
  simplify(value: ExtendedValue, operands: readonly Lanes[], lanes: Lanes): Lanes {
    if (this.#ended) return lanes;
    const [left, right] = [at(operands, 0), at(operands, 1)];
    if (this.#assumptions.clamps.has(value)) {
      const [clamped, { scalar: bound }] = right.scalar ? [left, right] : [right, left];
      if (!bound || !this.#gainsFromForm(clamped)) return lanes;
      this.#claim(clamped, value.op === "min" ? "le_s" : "ge_s", bound);
      return clamped;
    }
    if (!this.#assumptions.guards.has(value)) return lanes;
    if (lanes.scalar) this.#conditions.add(lanes.scalar);
    else if (value.op === "lt" && left.type === "uint32" && right.scalar) this.#claim(left, "lt_u", right.scalar);
    else this.#breaches.add(this.#code.op("v.not", vectorOf(lanes)));
    return fromConstant(this.#code, "bool", 1);
  }

  /** Gives up unless all that was assumed since the last check holds. */
  check(): void {
    const code = this.#code;
    const [conditions, breaches] = [this.#conditions, this.#breaches];
    for (const { relation, bound, ranges, vectors } of this.#claims.values()) {
      const { worst, broken, ordered } = RELATIONS[relation];
      for (const [root, [low, high]] of ranges) {
        const [first, last] = [sum(code, root, low), sum(code, root, high)];
        conditions.add(code.op(`i32.${relation}`, relation === "ge_s" ? first : last, bound));
        conditions.add(code.op(ordered, first, last));
      }
      if (vectors.size === 0) continue;
      const extreme = [...vectors].reduce((all, one) => code.op(worst, all, one));
      breaches.add(code.op(broken, extreme, splat(code, bound)));
    }
    if (breaches.size > 0) code.exitIf(this.#exit, code.op("v.any_true", union(code, [...breaches])));
    // What a whole row shares is settled before its loop, and takes one branch.
    const ofRow = [...conditions].filter(({ scope }) => scope.loopDepth === 0);
    if (ofRow.length > 0) {
      const rowHolds = ofRow.reduce((all, one) => code.op("i32.and", all, one));
      code.exitUnless(this.#exit, rowHolds);
    }
    for (const condition of conditions) if (condition.scope.loopDepth > 0) code.exitUnless(this.#exit, condition);
    for (const pending of [this.#claims, breaches, conditions]) pending.clear();
  }

  /** To be called before anything that may write memory. */
  end(): void {
    this.#ended = true;
  }

  /** Whether an index that kept this form would load faster: as a vector, or together with a neighbour's. */
  #gainsFromForm({ linear }: Lanes): boolean {
    return linear !== undefined && Boolean(linear.scattered ? linear.base.constant : linear.stride.constant);
  }

  #claim(lanes: Lanes, relation: Claim["relation"], bound: Node): void {
    const key = `${relation} ${bound.id}`;
    const claim: Claim = this.#claims.get(key) ?? { relation, bound, ranges: new Map(), vectors: new Set() };
    this.#claims.set(key, claim);
    const linear = linearOf(this.#code, lanes);
    const { root, offset } = splitOffset(this.#code, linear.base);
    const ends = [offset, offset + (constantStride(linear) ?? Infinity) * (this.#code.lanes - 1)];
    if (ends.some((end) => Math.abs(end) > MAX_OFFSET)) {
      claim.vectors.add(vectorOf(lanes));
      return;
    }
    ends.push(...(claim.ranges.get(root) ?? []));
    claim.ranges.set(root, [Math.min(...ends), Math.max(...ends)]);
  }
}
