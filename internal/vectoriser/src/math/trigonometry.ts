// sin and cos: x is reduced to r + n π/2, and n picks the sine or cosine series of r, and its sign.

import type { Code, FunctionBody } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import { Floats, factorial } from "./floats.ts";
import { reduceHugeAngle } from "./huge-angles.ts";

/** Up to `limit`, the product of n with each part of π/2 but the last is exact. */
function splitHalfPi({ wide }: Floats): { limit: number; parts: number[] } {
  return wide
    ? {
        limit: 2 ** 20,
        parts: [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32],
      }
    : { limit: 2 ** 13, parts: [1.5703125, 4.837512969970703e-4, 7.549533620476723e-8, 2.563344151594519e-12] };
}

/** sin(r + n π/2), for |r| up to about π/4. */
function sineOfReduced(floats: Floats, r: Node, n: Node): Node {
  const { add, mul, xor, less, choose, sign, shiftLeft, polynomial, wide } = floats;
  const square = mul(r, r);
  const series = (terms: number, first: number) =>
    mul(
      square,
      polynomial(square, terms, (k) => (k % 2 ? 1 : -1) / factorial(2 * k + first)),
    );
  const sine = add(r, mul(r, series(wide ? 8 : 4, 3)));
  const cosine = add(1, series(wide ? 8 : 4, 2));
  const bits = add(n, floats.rounder);
  const bit = (index: number) => sign(shiftLeft(bits, (wide ? 63 : 31) - index));
  return xor(choose(less(xor(bit(0), 1), 0), cosine, sine), bit(1));
}

/** Makes the function sin(|x| + quarterTurns π/2). */
function shiftedSine(quarterTurns: number): (floats: Floats, x: Node) => Node {
  const turned = (floats: Floats, r: Node, n: Node) =>
    sineOfReduced(floats, r, quarterTurns ? floats.add(n, quarterTurns) : n);
  const isHuge = (floats: Floats, x: Node) => floats.less(splitHalfPi(floats).limit, x);
  const ofHuge = (code: Code, x: Node) => {
    const doubles = new Floats(code, "f64v");
    return turned(doubles, ...reduceHugeAngle(doubles, x));
  };
  const repair64: FunctionBody = (code, usual, x) => {
    const floats = new Floats(code, "f64v");
    return floats.choose(isHuge(floats, x), ofHuge(code, x), usual);
  };
  const repair32: FunctionBody = (code, usual, x) => {
    const floats = new Floats(code, "f32v");
    const halves = code.machine.cast(code, "float32", "float64", [x]).map((half) => code.apply(ofHuge, half));
    return floats.choose(isHuge(floats, x), code.machine.cast(code, "float64", "float32", halves)[0] as Node, usual);
  };
  return (floats, signed) => {
    const { code, sub, mul, round } = floats;
    const x = floats.abs(signed);
    const n = round(mul(x, 2 / Math.PI));
    const r = splitHalfPi(floats).parts.reduce((rest, part) => sub(rest, mul(n, part)), x);
    const anyHuge = code.op("v.any_true", isHuge(floats, x));
    return code.applyIf(anyHuge, floats.wide ? repair64 : repair32, turned(floats, r, n), x);
  };
}

const sineOfMagnitude = shiftedSine(0);

export function sin(floats: Floats, x: Node): Node {
  return floats.xor(sineOfMagnitude(floats, x), floats.sign(x));
}

export const cos = shiftedSine(1);
