// The values of one step. A step takes several groups of four points at once, so a value is one `Lanes` for each group.

import type { ArraySlot, IrStatement, IrValue } from "@halyard/core/plugin";
import type { Divergence } from "../analysis/divergence.ts";
import type { Statement } from "../analysis/statements.ts";
import {
  constantStride,
  fromConstant,
  fromVectors,
  intersect,
  isTrue,
  type Lanes,
  linearOf,
  union,
  vectorOf,
  widen,
} from "../lanes/lanes.ts";
import { type Operation, operate } from "../lanes/operations.ts";
import { at, times } from "../lists.ts";
import { areSpaced, arrayAt, indexDistance } from "../memory/addresses.ts";
import { load, loadTransposed } from "../memory/loads.ts";
import { atomicAdd, store, type Write } from "../memory/stores.ts";
import type { Code } from "../wasm/code.ts";
import type { Node } from "../wasm/graph.ts";
import type { ArgumentReader } from "../work/arguments.ts";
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
}

export class Values {
  readonly #step: Step;
  readonly #known = new Map<IrStatement, readonly Lanes[]>();
  #heldArray: ArraySlot | undefined;
  #heldWrites: Write[] = [];

  constructor(step: Step) {
    this.#step = step;
  }

  of(value: IrValue): readonly Lanes[] {
    return this.#known.get(value) as readonly Lanes[];
  }

  /** Gives `value` what `make` gives for each group, or for all of them what it gives for the first. */
  define(value: IrValue, make: (group: number) => Lanes): void {
    const { divergence, positions } = this.#step;
    const shared = divergence.varying.has(value) ? undefined : make(0);
    this.#known.set(
      value,
      times(positions.length, (group) => shared ?? make(group)),
    );
  }

  /** Computes a value that depends on neither memory nor a variable, unless that is done. */
  compute(value: IrValue): void {
    if (this.#known.has(value)) return;
    const { code, launch, positions, speculation } = this.#step;
    this.define(value, (group) => {
      if (value.op === "constant") return fromConstant(code, value.type, value.value);
      if (value.op === "gridIndex") return at(at(positions, group), value.axis);
      const operands = value.operands.map((operand) => at(this.of(operand), group));
      const lanes = value.op === "scalar" ? launch.scalar(value.scalar) : operate(code, value as Operation, operands);
      return speculation?.simplify(value, operands, lanes) ?? lanes;
    });
  }

  load(statement: Statement<"load">, masks: Masks): void {
    this.flush(statement.array);
    const { code, launch, divergence } = this.#step;
    const array = arrayAt(statement.array, launch.address(statement.array));
    const indices = this.of(statement.operands[0]).map((index) => linearOf(code, index));
    const guards = this.of(statement.operands[1]);
    const isDense = !masks && guards.every(isTrue) && array.elementBytes === 4;
    const uniform = !divergence.varying.has(statement);
    this.define(statement, (group) => {
      const [index, guard] = [at(indices, group), at(guards, group)];
      const quartet = indices.slice(group & ~3, (group & ~3) + 4);
      if (isDense && quartet.length === 4 && constantStride(index) !== 0 && areSpaced(code, quartet, 1)) {
        return { type: statement.type, vectors: [at(loadTransposed(code, array, at(quartet, 0)), group & 3)] };
      }
      // A uniform load serves every group, so it has to be right if any of them is running.
      const running = masks && (uniform ? union(code, masks) : at(masks, group));
      const vectors = load(code, array, index, intersect(code, running, maskOf(guard)));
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
    store(this.#step.code, arrayAt(array, this.#step.launch.address(array)), this.#heldWrites);
    this.#heldArray = undefined;
    this.#heldWrites = [];
  }

  atomicAdd(statement: Statement<"atomicAdd">, masks: Masks): void {
    this.flush(statement.array);
    const { code, launch } = this.#step;
    const array = arrayAt(statement.array, launch.address(statement.array));
    const writes = this.#writes(statement, masks);
    this.define(statement, (group) => {
      const before = atomicAdd(code, array, at(writes, group));
      return { type: statement.type, vectors: zeroUnless(code, at(this.of(statement.operands[1]), group), [before]) };
    });
  }

  #writes({ operands: [index, guard, value] }: Statement<"store" | "atomicAdd">, masks: Masks): Write[] {
    const { code } = this.#step;
    return this.of(value).map(({ vectors }, group) => ({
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
  return vectors.map((vector, half) => code.op("v128.and", vector, at(masks, half)));
}
