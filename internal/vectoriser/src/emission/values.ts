// The values of one step. A step takes several vectors of invocations at once, called its groups, so a value is one
// `Lanes` for each group.

import { dtypeInfo } from "@halyard/core";
import type { ArraySlot, ExtendedStatement, ExtendedValue } from "@halyard/core/plugin";
import type { Divergence } from "../analysis/divergence.ts";
import type { Statement } from "../analysis/statements.ts";
import type { Code } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import {
  fromConstant,
  fromScalar,
  fromVectors,
  intersect,
  isTrue,
  type Lanes,
  union,
  vectorOf,
  widen,
} from "../lanes/lanes.ts";
import { areSpaced, constantStride, fromLinear, indexDistance, linearOf } from "../lanes/linear.ts";
import { lacking, type Operation, operate } from "../lanes/operations.ts";
import { at, times } from "../lists.ts";
import type { ArgumentReader, ArrayInMemory, Write } from "../machine.ts";
import { shuffle } from "./shuffles.ts";
import type { Speculation } from "./speculation.ts";

/** For each group, the lanes that are running; undefined where all are. */
export type Masks = readonly Node[] | undefined;

/** The points of one step, and what is known about them. */
export interface Step {
  readonly code: Code;
  readonly launch: ArgumentReader;
  readonly divergence: Divergence;
  /** For each group, its index along each axis of the grid. */
  readonly positions: readonly (readonly Lanes[])[];
  readonly speculation?: Speculation;
  /** Where the groups make up workgroups, one after another: their size, and the `threadIndex`. */
  readonly workgroup?: { readonly size: number; readonly thread: Node };
}

export class Values {
  readonly #step: Step;
  readonly #known = new Map<ExtendedStatement, readonly Lanes[]>();
  #heldArray: ArraySlot | undefined;
  #heldWrites: Write[] = [];

  constructor(step: Step) {
    this.#step = step;
  }

  of(value: ExtendedValue): readonly Lanes[] {
    return this.#known.get(value) as readonly Lanes[];
  }

  /** Gives `value` what `make` gives for each group, or for all of them what it gives for the first. */
  define(value: ExtendedValue, make: (group: number) => Lanes): void {
    const { divergence, positions } = this.#step;
    const shared = divergence.varying.has(value) ? undefined : make(0);
    this.#known.set(
      value,
      times(positions.length, (group) => shared ?? make(group)),
    );
  }

  /** Computes a value that depends on neither memory nor a variable, unless that is done. */
  compute(value: ExtendedValue): void {
    if (this.#known.has(value)) return;
    this.define(value, (group) => {
      const operands = value.operands.map((operand) => at(this.of(operand), group));
      const lanes = this.#evaluate(value, operands, group);
      return value.op === "constant" ? lanes : (this.#step.speculation?.simplify(value, operands, lanes) ?? lanes);
    });
  }

  #evaluate(value: ExtendedValue, operands: readonly Lanes[], group: number): Lanes {
    const { code, launch, positions, workgroup } = this.#step;
    const size = workgroup?.size ?? code.lanes;
    /** The `localIndex` of the group's first lane. */
    const first = (group * code.lanes) % size;
    switch (value.op) {
      case "constant":
        return fromConstant(code, value.type, value.value);
      case "scalar":
        return launch.scalar(value.scalar);
      case "gridIndex":
        return at(at(positions, group), value.axis);
      case "localIndex":
        return fromLinear(code, "int32", { base: code.i32(first), stride: code.i32(1) });
      case "threadIndex":
        return fromScalar(code, "int32", workgroup?.thread as Node);
      case "subgroupSize":
        return fromConstant(code, "int32", size);
      case "shuffle": {
        const start = group - first / code.lanes;
        return shuffle(
          code,
          this.of(value.operands[0]).slice(start, start + size / code.lanes),
          value.operands[1],
          first,
        );
      }
      default:
        return operate(code, value as Operation, operands);
    }
  }

  load(statement: Statement<"load" | "loadPacked">, masks: Masks): void {
    this.flush(statement.array);
    const { code, divergence } = this.#step;
    const { machine, lanes } = code;
    const array = this.#arrayOf(statement.array);
    const indices = this.of(statement.operands[0]).map((index) => linearOf(code, index));
    const guards = this.of(statement.operands[1]);
    const isDense = !masks && guards.every(isTrue) && array.elementBytes === 4;
    const uniform = !divergence.varying.has(statement);
    this.define(statement, (group) => {
      const [index, guard] = [at(indices, group), at(guards, group)];
      // Where as many groups as there are lanes load neighbouring elements, each lane's are one vector in memory.
      const square = indices.slice(group - (group % lanes)).slice(0, lanes);
      if (isDense && square.length === lanes && constantStride(index) !== 0 && areSpaced(code, square, 1)) {
        const vectors = machine.loadTransposed?.(code, array, at(square, 0));
        if (vectors) return { type: statement.type, vectors: [at(vectors, group % lanes)] };
      }
      // A uniform load serves every group, so it has to be right if any of them is running.
      const running = masks && (uniform ? union(code, masks) : at(masks, group));
      const mask = intersect(code, running, maskOf(guard));
      const vectors =
        statement.op === "load"
          ? machine.load(code, array, index, mask)
          : [machine.loadPacked?.(code, array, index, mask) ?? lacking(statement.op)];
      const isSplat = constantStride(index) === 0 && guard.scalar !== undefined;
      return fromVectors(code, statement.type, zeroUnless(code, guard, vectors), isSplat);
    });
  }

  /** Holds the store back until `flush`, so that stores to its neighbours can join it. */
  store(statement: Statement<"store">, masks: Masks): void {
    const { code } = this.#step;
    const writes = this.#writes(statement, masks);
    const held = this.#heldWrites;
    const isNear = ({ index }: Write, group: number) => indexDistance(code, at(held, group).index, index) !== undefined;
    if (this.#heldArray !== statement.array || !writes.every(isNear)) this.flush();
    this.#heldArray = statement.array;
    this.#heldWrites.push(...writes);
  }

  /** Does the stores that were held back; with `array`, only if they are to that one. */
  flush(array = this.#heldArray): void {
    if (!array || array !== this.#heldArray) return;
    const { code } = this.#step;
    code.machine.store(code, this.#arrayOf(array), this.#heldWrites);
    this.#heldArray = undefined;
    this.#heldWrites = [];
  }

  atomic(statement: Statement<"atomicAdd" | "compareExchange">, masks: Masks): void {
    this.flush(statement.array);
    const { code } = this.#step;
    const array = this.#arrayOf(statement.array);
    const writes = this.#writes(statement, masks);
    const expected = statement.op === "compareExchange" ? this.of(statement.operands[2]).map(vectorOf) : [];
    this.define(statement, (group) => {
      const before = code.machine.atomic(code, array, { ...at(writes, group), expected: expected[group] });
      return { type: statement.type, vectors: zeroUnless(code, at(this.of(statement.operands[1]), group), [before]) };
    });
  }

  #arrayOf(slot: ArraySlot): ArrayInMemory {
    const elementBytes = dtypeInfo(slot.dtype).bytes as ArrayInMemory["elementBytes"];
    return { slot, address: this.#step.launch.address(slot), elementBytes };
  }

  #writes({ operands }: Statement<"store" | "atomicAdd" | "compareExchange">, masks: Masks): Write[] {
    const { code } = this.#step;
    const [index, guard] = operands;
    return this.of(operands.at(-1) as ExtendedValue).map(({ vectors }, group) => ({
      index: linearOf(code, at(this.of(index), group)),
      vectors,
      mask: intersect(code, masks?.[group], maskOf(at(this.of(guard), group))),
    }));
  }
}

function maskOf(guard: Lanes): Node | undefined {
  return isTrue(guard) ? undefined : vectorOf(guard);
}

function zeroUnless(code: Code, guard: Lanes, vectors: readonly Node[]): readonly Node[] {
  if (isTrue(guard)) return vectors;
  const masks = vectors.length === 1 ? guard.vectors : widen(code, vectorOf(guard), "s");
  return vectors.map((vector, half) => code.op("v.and", vector, at(masks, half)));
}
