// What each kind of range means. The steps run in a shuffled order, so that a kernel which relies on one shows it.

import { unreachable } from "../../base/error.ts";
import { boundValue } from "../emitter.ts";
import { type Evaluator, evaluatorOf } from "../evaluate.ts";
import type { Range } from "../nodes.ts";
import type { ValueType } from "../program.ts";
import { extremesOf, isBig, type Scalar } from "../types.ts";

/** Runs a region, and gives what it yields. */
export type RegionRunner = (...args: Scalar[]) => Scalar[];

const GOLDEN_SECTION = 0.618;

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** Hops through the indices by a stride that has no factor in common with their number, and so comes to each once. */
function forEachShuffled(start: number, end: number, visit: (index: number) => void): void {
  const count = end - start;
  let stride = Math.floor(count * GOLDEN_SECTION);
  while (count > 1 && greatestCommonDivisor(count, stride) !== 1) stride++;
  for (let done = 0, position = stride; done < count; done++, position = (position + stride) % count) {
    visit(start + position);
  }
}

function operation(op: "add" | "min" | "max", type: ValueType): (a: Scalar, b: Scalar) => Scalar {
  const operand = boundValue(type);
  const evaluate = evaluatorOf({ op, type, operands: [operand, operand] }) as Evaluator;
  return (a, b) => evaluate(a, b, 0);
}

/** Gives the function from a range's operands to its results. */
export function rangeRunner({ kind, results }: Range, step: RegionRunner, second: RegionRunner): RegionRunner {
  const type = results[0]?.type ?? "int32";
  const zero = isBig(type) ? 0n : 0;
  // float32 is summed in float64, where the order hardly matters, and rounded at the end.
  const add = operation("add", type === "float32" ? "float64" : type);
  const rounded = (total: Scalar) => (type === "float32" ? Math.fround(total as number) : total);
  const termAt = (index: number) => step(index)[0] as Scalar;

  return (first, last, ...identity) => {
    const [start, end] = [first as number, last as number];
    const fold = <T>(initial: T, next: (soFar: T, index: number) => T): T => {
      let soFar = initial;
      forEachShuffled(start, end, (index) => {
        soFar = next(soFar, index);
      });
      return soFar;
    };
    switch (kind) {
      case "parallel":
        forEachShuffled(start, end, step);
        return [];
      case "sum":
        return [rounded(fold<Scalar>(zero, (total, index) => add(total, termAt(index))))];
      case "maximum":
      case "minimum": {
        const pick = operation(kind === "maximum" ? "max" : "min", type);
        return [fold(extremesOf(type)[kind === "maximum" ? 0 : 1], (best, index) => pick(best, termAt(index)))];
      }
      case "argMax":
      case "argMin":
        return fold<[Scalar, number]>(
          [extremesOf(type)[kind === "argMax" ? 0 : 1], start < end ? start : -1],
          ([best, where], index) => {
            const term = termAt(index);
            const wins = term === best ? index <= where : kind === "argMax" ? term > best : term < best;
            return wins ? [term, index] : [best, where];
          },
        );
      case "reduce":
        return fold(identity, (soFar, index) => second(...soFar, ...step(index)));
      case "scan": {
        const sums = new Array<Scalar>(Math.max(end - start, 0)).fill(zero);
        forEachShuffled(start, end, (index) => {
          sums[index - start] = termAt(index);
        });
        let total: Scalar = zero;
        for (const [position, term] of sums.entries()) sums[position] = total = add(total, term);
        forEachShuffled(start, end, (index) => second(index, rounded(sums[index - start] as Scalar)));
        return [rounded(total)];
      }
      default:
        return unreachable(kind);
    }
  };
}
