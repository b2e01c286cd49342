// Lets a step take its assumptions for granted, by checking them and giving up where they fail. A step that has written
// memory can no longer give up, so from then on nothing more is assumed.

import type { IrValue } from "@halyard/core/plugin";
import type { Assumptions } from "../analysis/assumptions.ts";
import {
  constantStride,
  fromConstant,
  isInteger32,
  LANE_COUNT,
  type Lanes,
  linearOf,
  signOf,
  vectorOf,
} from "../lanes/lanes.ts";
import type { Code } from "../wasm/code.ts";
import { at, type Node, type Scope } from "../wasm/graph.ts";
import { splitOffset, sum } from "../wasm/scalars.ts";

/** The claim that `root + offset` stands in `relation` to `bound`, for each offset from `low` to `high`. */
interface RangeCheck {
  readonly root: Node;
  readonly relation: "lt_u" | "lt_s" | "le_s" | "ge_s";
  readonly bound: Node;
  low: number;
  high: number;
}

/** Offsets below this cannot span 2^32, so a range that wraps shows it by ending below its start. */
const MAX_OFFSET = 2 ** 24;

export class Speculation {
  readonly #code: Code;
  readonly #assumptions: Assumptions;
  readonly #exit: Scope;
  readonly #ranges = new Map<string, RangeCheck>();
  readonly #conditions = new Set<Node>();
  readonly #masks = new Set<Node>();
  #ended = false;

  /** Giving up is a branch to `exit`. */
  constructor(code: Code, assumptions: Assumptions, exit: Scope) {
    this.#code = code;
    this.#assumptions = assumptions;
    this.#exit = exit;
  }

  /** `lanes`, or the simpler form that `value` is assumed to have. That holds from the next `check` on. */
  simplify(value: IrValue, operands: readonly Lanes[], lanes: Lanes): Lanes {
    if (this.#ended) return lanes;
    const [left, right] = [at(operands, 0), at(operands, 1)];
    if (this.#assumptions.clamps.has(value)) {
      const relation = value.op === "min" ? "le_s" : "ge_s";
      return this.#assumeRange(left, relation, right) ? left : this.#assumeRange(right, relation, left) ? right : lanes;
    }
    if (!this.#assumptions.guards.has(value)) return lanes;
    if (lanes.scalar) this.#conditions.add(lanes.scalar);
    else if (value.op !== "lt" || !this.#assumeRange(left, `lt_${signOf(left.type)}`, right))
      this.#masks.add(vectorOf(lanes));
    return fromConstant(this.#code, "bool", 1);
  }

  /** Gives up unless all that was assumed since the last check holds. */
  check(): void {
    const code = this.#code;
    const conditions = this.#conditions;
    for (const { root, relation, bound, low, high } of this.#ranges.values()) {
      const [first, last] = [sum(code, root, low), sum(code, root, high)];
      conditions.add(code.op(`i32.${relation}`, relation === "ge_s" ? first : last, bound));
      conditions.add(code.op(relation === "lt_u" ? "i32.le_u" : "i32.le_s", first, last));
    }
    if (this.#masks.size > 0) {
      conditions.add(
        code.op(
          "i32x4.all_true",
          [...this.#masks].reduce((all, mask) => code.op("v128.and", all, mask)),
        ),
      );
    }
    // What a whole row shares is settled before its loop, and takes one branch.
    const ofRow = [...conditions].filter(({ scope }) => scope.loopDepth === 0);
    if (ofRow.length > 0)
      code.exitUnless(
        this.#exit,
        ofRow.reduce((all, one) => code.op("i32.and", all, one)),
      );
    for (const condition of conditions) if (condition.scope.loopDepth > 0) code.exitUnless(this.#exit, condition);
    for (const pending of [this.#ranges, this.#masks, conditions]) pending.clear();
  }

  /** To be called before anything that may write memory. */
  end(): void {
    this.#ended = true;
  }

  /** Takes on the claim if `lanes` are evenly spaced and `limit` is uniform, which two scalar comparisons can check. */
  #assumeRange(lanes: Lanes, relation: RangeCheck["relation"], { scalar: bound }: Lanes): boolean {
    if (!bound || !isInteger32(lanes.type)) return false;
    const linear = linearOf(this.#code, lanes);
    const { root, offset } = splitOffset(this.#code, linear.base);
    const reach = (constantStride(linear) ?? 0) * (LANE_COUNT - 1);
    if (reach === 0 || Math.abs(offset) + Math.abs(reach) > MAX_OFFSET) return false;
    const key = `${root.id} ${relation} ${bound.id}`;
    const range = this.#ranges.get(key) ?? { root, relation, bound, low: offset, high: offset };
    range.low = Math.min(range.low, offset, offset + reach);
    range.high = Math.max(range.high, offset, offset + reach);
    this.#ranges.set(key, range);
    return true;
  }
}
