// A product's rows, columns and depth may each be several indices. A space numbers their combinations, row-major.

import type { Copier } from "../../../ir/copier.ts";
import type { Emitter } from "../../../ir/emitter.ts";
import type { Node, Range } from "../../../ir/nodes.ts";
import { withOperands } from "../../../ir/rewrite.ts";
import { indexOf } from "../../../ir/walk.ts";
import type { Direction } from "../../analysis/strides.ts";
import type { Reader } from "../../launchable.ts";
import { lengthBetween, unflatten } from "../counting.ts";
import type { Draft, Planner } from "../planner.ts";
import { accumulate } from "../ranges.ts";
import { bindIndex } from "../steps.ts";
import type { Factor, Product, Tiling } from "./recognize.ts";

/** One index of a space. */
export interface Side {
  readonly direction: Direction;
  readonly start: Node;
  readonly size: Node;
}

/** The last side goes fastest. */
export type Space = readonly Side[];

export function gridSpace(out: Emitter, axes: readonly number[], { grid }: Draft, planner: Planner): Space {
  return axes.map((axis) => ({
    direction: axis,
    start: out.int(0),
    size: planner.scalar(out, `grid${axis}`, grid[axis] as Reader),
  }));
}

/** Emits the bounds of a product's levels. The copier knows the batch's indices. */
export function depthSpace(batch: Copier, { levels, bounds }: Product): Space {
  const { out } = batch;
  const copier = batch.fork().copyAll(bounds.statements);
  return levels.map((level) => {
    const [start, end] = [copier.of(level.operands[0]), copier.of(level.operands[1])];
    return { direction: [indexOf(level)], start, size: out.bitcast("int32", lengthBetween(out, start, end)) };
  });
}

export function sizeOfSpace(out: Emitter, space: Space): Node {
  return space.reduce((product, { size }) => out.mul(product, size), out.int(1));
}

/** A copier in which the space's indices are those of `position`, with `further` added to the last. */
export function enter(copier: Copier, space: Space, position: Node, further = 0): Copier {
  const { out } = copier;
  const inner = copier.fork();
  const offsets = unflatten(
    out,
    position,
    space.map(({ size }) => size),
  );
  for (const [at, { direction, start }] of space.entries()) {
    const index = out.add(start, offsets[at] as Node);
    bindIndex(inner, direction, at === space.length - 1 ? out.add(index, further) : index);
  }
  return inner;
}

export function evaluate(copier: Copier, { statements, value }: Factor): Node {
  return copier.fork().copyAll(statements).of(value);
}

/** `total` plus the product of two values of the factors. */
export function multiplyAdd(out: Emitter, { term }: Product, left: Node, right: Node, total: Node): Node {
  return accumulate(
    out,
    total,
    out.emit(withOperands(term, [left, right, ...term.operands.slice(2).map(() => out.int(0))])),
  );
}

/** Emits the rest of the kernel for one point, with each product's result given. */
export function finishPoint(copier: Copier, { body }: Draft, { products }: Tiling, results: readonly Node[]): void {
  const sums = products.map(({ sum }) => sum);
  const bound = copier.fork().bind(
    sums.map((sum) => sum.results[0] as Node),
    results,
  );
  bound.copyAll(body.filter((statement) => !sums.includes(statement as Range)));
}
