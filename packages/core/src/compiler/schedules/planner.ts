// What a schedule may ask about a launch, and ask for. A variant is made for one launch, and then serves every other
// that gives the same answers to the questions that were asked on the way.

import { roundUp } from "@halyard/bytes";
import { DTYPE_TRAITS } from "../../base/dtype.ts";
import type { Emitter, Input } from "../../ir/emitter.ts";
import { type Evaluator, evaluatorOf } from "../../ir/evaluate.ts";
import type { SharedArray } from "../../ir/extended.ts";
import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import type { ArraySlot, ValueType } from "../../ir/program.ts";
import { bitsOf, type Scalar } from "../../ir/types.ts";
import { indexOf, keepsUniform } from "../../ir/walk.ts";
import type { ArraySource, BoundLaunch, KernelTarget, Reader } from "../launchable.ts";
import type { AddressedKernel } from "../lowering/addressing.ts";
import { Quantities } from "../lowering/quantities.ts";

/** A program on its way to being a stage. */
export interface Draft {
  readonly body: IrBlock;
  /** Its size along each axis. */
  readonly grid: readonly Reader[];
  readonly shortAxisSize?: number | undefined;
  readonly workgroupSize?: number | undefined;
}

export interface Question {
  readonly ask: Reader<number | boolean>;
  readonly answer: number | boolean;
}

/** A part of an array of words, which holds values of one type by their bits. */
export interface Store {
  readonly array: ArraySlot;
  indexOf(out: Emitter, index: Node): Node;
  load(out: Emitter, index: Node, guard?: Input): Node;
  store(out: Emitter, index: Node, value: Node, guard?: Input): void;
}

/** The parts of a temporary array start on a multiple of this many elements, and so on a cache line. */
const PART_ALIGNMENT = 64;
/** Bounds are a few operations on sizes. A longer formula counts as unknown, so that launches stay quick. */
const MAX_HOST_OPERATIONS = 32;

export function productOf(readers: readonly Reader[]): Reader {
  return (launch) => readers.reduce((product, read) => product * read(launch), 1);
}

/** The integer type whose arrays hold values of `type`. uint32 keeps its own, which its atomics need. */
export function wordTypeOf(type: ValueType): ValueType {
  return bitsOf(type) === 64 ? "int64" : type === "uint32" ? type : "int32";
}

export function storeIn(array: ArraySlot, type: ValueType, baseOf: (out: Emitter) => Input): Store {
  const words = array.dtype as ValueType;
  const convert = (out: Emitter, to: ValueType, value: Node) =>
    type === "bool" ? out.cast(to, value) : out.bitcast(to, value);
  const indexOf = (out: Emitter, index: Node) => out.add(baseOf(out), index);
  return {
    array,
    indexOf,
    load: (out, index, guard) => convert(out, type, out.load(array, indexOf(out, index), guard)),
    store: (out, index, value, guard) => out.store(array, indexOf(out, index), convert(out, words, value), guard),
  };
}

export class Planner {
  readonly target: KernelTarget;
  readonly quantities: Quantities;
  readonly questions: Question[] = [];
  /** What `Variant.schedule` says. */
  readonly notes: string[] = [];
  /** By the `index` of a slot. */
  readonly sources: ArraySource[];
  readonly #launch: BoundLaunch;
  /** For each word type, its array and the lengths of that array's parts. */
  readonly #temporaries = new Map<ValueType, { readonly array: ArraySlot; readonly parts: Reader[] }>();
  readonly #lengthBounds = new Map<Node, Reader>();
  #nextArrayIndex: number;

  constructor(kernel: AddressedKernel, target: KernelTarget, launch: BoundLaunch) {
    this.target = target;
    this.quantities = new Quantities(kernel.quantities.all);
    this.sources = kernel.parameters.map((_, position) => position);
    this.#launch = launch;
    this.#nextArrayIndex = kernel.parameters.length + kernel.privateShapes.size;
  }

  /** The answer must be one of a few, since each makes a variant. */
  ask<T extends number | boolean>(question: Reader<T>): T {
    const answer = question(this.#launch);
    this.questions.push({ ask: question, answer });
    return answer;
  }

  /** An int32 that the host works out at each launch. */
  scalar(out: Emitter, name: string, read: Reader): Node {
    return out.scalar(this.quantities.add(name, "int32", read).slot);
  }

  /** How the host can work a value out; undefined where it depends on the point or on memory. */
  readerOf(value: Node): Reader | undefined {
    let budget = MAX_HOST_OPERATIONS;
    const build = (part: Node): Reader<Scalar> | undefined => {
      if (part.op === "constant") return () => part.value;
      if (part.op === "scalar") return this.quantities.of(part.scalar).read;
      if (--budget < 0 || !keepsUniform(part)) return undefined;
      const operands = part.operands.map(build);
      if (operands.includes(undefined)) return undefined;
      const [a, b = a, c = a] = operands as [Reader<Scalar>, Reader<Scalar>?, Reader<Scalar>?];
      const evaluate = evaluatorOf(part) as Evaluator;
      return (launch) => evaluate(a(launch), b(launch), c(launch));
    };
    return build(value) as Reader | undefined;
  }

  /** How many steps a loop or a range has, where the host knows. */
  lengthOf({ operands }: Statement): Reader | undefined {
    const [start, end] = operands.slice(0, 2).map((bound) => this.readerOf(bound));
    return start && end && ((launch) => Math.max(end(launch) - start(launch), 0));
  }

  /** As `lengthOf`, or else the most steps that the range was said to have. */
  mostStepsOf(statement: Statement): Reader | undefined {
    const bound = statement.op === "range" ? this.#lengthBounds.get(indexOf(statement)) : undefined;
    return this.lengthOf(statement) ?? bound;
  }

  limitSteps(index: Node, most: Reader): void {
    this.#lengthBounds.set(index, most);
  }

  newArray(name: string, dtype: ValueType, writable: boolean, source?: ArraySource): ArraySlot {
    const index = this.#nextArrayIndex++;
    if (source !== undefined) this.sources[index] = source;
    return { kind: "array", index, name, dtype, writable };
  }

  sharedArray(name: string, type: ValueType, length: number): SharedArray {
    return { ...this.newArray(name, type, true), length };
  }

  /** Room that lasts for one launch. All of one word type is one array, as a device may bind only eight. */
  temporary(name: string, type: ValueType, length: Reader): Store {
    const words = wordTypeOf(type);
    const temporary = this.#temporaries.get(words) ?? {
      array: this.newArray("temporary", words, true, { temporary: this.#temporaries.size }),
      parts: [],
    };
    this.#temporaries.set(words, temporary);
    const before = [...temporary.parts];
    temporary.parts.push((launch) => roundUp(length(launch), PART_ALIGNMENT));
    if (before.length === 0) return storeIn(temporary.array, type, () => 0);
    const { slot } = this.quantities.add(`${name}_start`, "int32", totalOf(before));
    return storeIn(temporary.array, type, (out) => out.scalar(slot));
  }

  /** As `Variant.temporaries`. */
  get temporaries(): Reader[] {
    return Array.from(this.#temporaries, ([words, { parts }]) => {
      const length = totalOf(parts);
      return (launch) => Math.max(length(launch), 1) * DTYPE_TRAITS[words].bytes;
    });
  }
}

function totalOf(readers: readonly Reader[]): Reader {
  return (launch) => readers.reduce((total, read) => total + read(launch), 0);
}
