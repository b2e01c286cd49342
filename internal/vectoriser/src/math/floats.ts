// Vector arithmetic in one float format, so that each math function is written once for both.

import type { Code } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import type { Opcode } from "../ir/opcodes.ts";
import { times } from "../lists.ts";

/** A vector, or a number that stands for itself in every lane. */
export type Real = Node | number;

/** The members are bound, to be destructured. */
export class Floats {
  readonly code: Code;
  readonly shape: "f32v" | "f64v";
  /** Whether the format is float64. */
  readonly wide: boolean;
  readonly fractionBits: number;
  readonly exponentBias: number;
  /** Adding this rounds a much smaller value to a whole number, which the sum's low bits then hold. */
  readonly rounder: number;

  constructor(code: Code, shape: "f32v" | "f64v") {
    this.code = code;
    this.shape = shape;
    this.wide = shape === "f64v";
    this.fractionBits = this.wide ? 52 : 23;
    this.exponentBias = this.wide ? 1023 : 127;
    this.rounder = 1.5 * 2 ** this.fractionBits;
  }

  #op(opcode: Opcode, ...operands: Real[]): Node {
    return this.code.op(opcode, ...operands.map(this.vector));
  }

  get #integers() {
    return this.wide ? "i64v" : "i32v";
  }

  readonly vector = (value: Real): Node =>
    typeof value === "number" ? this.code.constant((this.wide ? Float64Array : Float32Array).of(value)) : value;

  readonly add = (a: Real, b: Real) => this.#op(`${this.shape}.add`, a, b);
  readonly sub = (a: Real, b: Real) => this.#op(`${this.shape}.sub`, a, b);
  readonly mul = (a: Real, b: Real) => this.#op(`${this.shape}.mul`, a, b);
  readonly div = (a: Real, b: Real) => this.#op(`${this.shape}.div`, a, b);
  /** `min` and `max` give `a` if either is NaN. */
  readonly min = (a: Real, b: Real) => this.#op(`${this.shape}.pmin`, a, b);
  readonly max = (a: Real, b: Real) => this.#op(`${this.shape}.pmax`, a, b);
  readonly round = (a: Real) => this.#op(`${this.shape}.nearest`, a);
  readonly floor = (a: Real) => this.#op(`${this.shape}.floor`, a);
  readonly less = (a: Real, b: Real) => this.#op(`${this.shape}.lt`, a, b);
  readonly equal = (a: Real, b: Real) => this.#op(`${this.shape}.eq`, a, b);

  // These work on the bits.
  readonly and = (a: Real, b: Real) => this.#op("v.and", a, b);
  readonly andNot = (a: Real, b: Real) => this.#op("v.andnot", a, b);
  readonly or = (a: Real, b: Real) => this.#op("v.or", a, b);
  readonly xor = (a: Real, b: Real) => this.#op("v.xor", a, b);
  readonly choose = (mask: Node, yes: Real, no: Real) => this.#op("v.bitselect", yes, no, mask);
  readonly addBits = (a: Real, b: Real) => this.#op(`${this.#integers}.add`, a, b);
  readonly subBits = (a: Real, b: Real) => this.#op(`${this.#integers}.sub`, a, b);
  readonly shiftLeft = (a: Node, count: number) => this.code.op(`${this.#integers}.shl`, a, count);
  readonly shiftRight = (a: Node, count: number) => this.code.op(`${this.#integers}.shr_u`, a, count);
  readonly sign = (a: Node) => this.and(a, -0);
  readonly abs = (a: Node) => this.xor(a, this.sign(a));

  /** The sum of `coefficient(k) * x^k` over `count` terms. */
  readonly polynomial = (x: Node, count: number, coefficient: (k: number) => number): Real =>
    times<Real>(count, coefficient).reduceRight((higher, term) =>
      this.add(higher === 1 ? x : this.mul(higher, x), term),
    );

  /** A rounded sum, and its exact error. */
  readonly exactSum = (a: Real, b: Real): [Node, Node] => {
    const { add, sub } = this;
    const total = add(a, b);
    const fromB = sub(total, a);
    return [total, add(sub(a, sub(total, fromB)), sub(b, fromB))];
  };

  /** A float64 as its top 26 bits and the rest. */
  readonly split = (a: Real): [Node, Node] => {
    const high = this.and(a, this.code.constant(BigInt64Array.of(-1n << 27n)));
    return [high, this.sub(a, high)];
  };

  /** A rounded float64 product, and its error to about 2^-104 of it. */
  readonly exactProduct = (a: Real, b: Real): [Node, Node] => {
    const { add, sub, mul, split } = this;
    const [[aHigh, aLow], [bHigh, bLow]] = [split(a), split(b)];
    const total = mul(a, b);
    return [total, [mul(aHigh, bLow), mul(aLow, bHigh), mul(aLow, bLow)].reduce(add, sub(mul(aHigh, bHigh), total))];
  };
}

export function factorial(n: number): number {
  return n < 2 ? 1 : n * factorial(n - 1);
}
