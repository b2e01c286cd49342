// Accuracy against JavaScript's float64 functions, which are within 1 ULP of float64 themselves.

import { input, kernel, loop, output } from "@halyard/core/kernel";
import { describe, expect, test } from "vitest";
import { ARRAYS, expectAgreement, run } from "./harness.ts";

const COUNT = 40_000;
const FORMATS = {
  float32: { fractionBits: 23, minExponent: -126, maxExponent: 128, round: Math.fround },
  float64: { fractionBits: 52, minExponent: -1022, maxExponent: 1024, round: Number },
};
const SPECIAL = [
  0,
  -0,
  1,
  -1,
  0.5,
  2,
  -2,
  3,
  -3,
  -0.5,
  1e-45,
  5e-324,
  1e38,
  -1e38,
  Number.MAX_VALUE,
  Infinity,
  -Infinity,
  Number.NaN,
];

/** Evenly spread over [low, high), in an order that two different `step`s make independent. */
const spread = (low, high, step = Math.SQRT2) =>
  Array.from({ length: COUNT }, (_, i) => low + (high - low) * ((i * step) % 1));

describe.each(Object.keys(FORMATS))("%s", (type) => {
  const { fractionBits, minExponent, maxExponent, round } = FORMATS[type];
  const magnitudes = (step?) => spread(minExponent - fractionBits, maxExponent, step).map((exponent) => 2 ** exponent);
  const anything = (step?) => magnitudes(step).map((value, i) => (i % 3 ? value : -value));
  const kernelOf = (op) =>
    kernel({ x: input(type), y: input(type), z: output(type) }, ({ x, y, z }, [i]) => z.set(i, x.at(i)[op](y.at(i))));

  function compute(op, xs, ys = xs) {
    const args = { x: ARRAYS[type].from(xs), y: ARRAYS[type].from(ys), z: new ARRAYS[type](xs.length) };
    run(kernelOf(op), [xs.length], args);
    return args;
  }

  function ulpsBetween(actual, exact) {
    if (Object.is(actual, round(exact))) return 0;
    if (exact === 0 || !Number.isFinite(actual - exact)) return Infinity;
    const exponent = Math.max(Math.floor(Math.log2(Math.abs(exact))), minExponent);
    return Math.abs(actual - exact) / 2 ** (exponent - fractionBits);
  }

  function expectWithin(ulps, op, xs, ys = xs, reference = Math[op]) {
    const { x, y, z } = compute(op, xs, ys);
    const errors = Array.from(z, (actual, i) => ulpsBetween(actual, reference(x[i], y[i])));
    const worst = errors.reduce((found, error, i) => (error > errors[found] ? i : found), 0);
    expect(errors[worst], `the ULP error of ${op}(${x[worst]}, ${y[worst]}) = ${z[worst]}`).toBeLessThanOrEqual(ulps);
  }

  test.each(["exp", "log", "tanh", "sin", "cos"])("%s is within 4 ULP everywhere", (op) => {
    const ranges = [spread(-2, 2), spread(-20, 20), spread(-1.06 * maxExponent, maxExponent), spread(-1e4, 1e4)];
    expectWithin(4, op, [...SPECIAL, ...anything(), ...ranges.flat()]);
  });

  test.each(["sin", "cos"])("%s keeps its relative accuracy beside the multiples of π/2", (op) => {
    const hardest = 6381956970095103 * 2 ** 797;
    const multiples = [...spread(0, 7000), ...spread(0, 2 ** 21)].map((n) => (Math.floor(n) * Math.PI) / 2);
    expectWithin(4, op, [hardest, ...multiples]);
  });

  test.each(["sin", "cos"])("%s of an ordinary angle does not depend on a huge one beside it", (op) => {
    const angles = spread(-100, 100).slice(0, 999);
    const mixed = compute(
      op,
      angles.flatMap((angle) => [angle, 1e30]),
    ).z;
    expect(mixed.filter((_, i) => i % 2 === 0)).toEqual(compute(op, angles).z);
  });

  test("pow is within 4 ULP, also where the result is near the ends of the range", () => {
    const bases = [...magnitudes(), ...spread(0.5, 2), ...spread(0.999, 1.001)];
    const targets = spread(minExponent - fractionBits - 2, maxExponent + 2, Math.E);
    // Past 2^31, V8's own pow is off by hundreds of ULP.
    const exponents = bases
      .map((base, i) => targets[i % COUNT] / Math.log2(base))
      .map((y) => (Math.abs(y) < 2 ** 31 ? y : 1));
    expectWithin(4, "pow", bases, exponents);
  });

  test("pow has C's special values", () => {
    const reference = (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y);
    expectWithin(
      4,
      "pow",
      SPECIAL.flatMap((x) => SPECIAL.map(() => x)),
      SPECIAL.flatMap(() => SPECIAL),
      reference,
    );
  });

  test("rem is exact, whatever the ratio", () => {
    const x = ARRAYS[type].from([
      ...anything(),
      ...spread(-1000, 1000),
      ...spread(0, 9999).map((n) => Math.floor(n) * 0.1),
    ]);
    const y = ARRAYS[type].from([...anything(Math.E), ...spread(-3, 3, Math.E), ...spread(0.1, 0.1)]);
    expectAgreement(kernelOf("rem"), [x.length], { x, y, z: new ARRAYS[type](x.length) });
  });
});

test("a kernel with thousands of math calls gives what a loop over them gives", () => {
  const step = (value) => value.add(2).pow(1.5).sin();
  const unrolled = kernel({ y: output("float64") }, ({ y }, [i]) => {
    y.set(i, Array.from({ length: 4000 }).reduce(step, y.at(i)));
  });
  const looped = kernel({ y: output("float64") }, ({ y }, [i]) => loop(0, 4000, () => y.set(i, step(y.at(i)))));
  const [first, second] = [unrolled, looped].map((repeat) => {
    const y = Float64Array.of(0, 0.1, 0.2, 0.3, 0.4);
    run(repeat, [y.length], { y });
    return y;
  });
  expect(first).toEqual(second);
  expect(first.every((value) => Math.abs(value) <= 1)).toBe(true);
});
