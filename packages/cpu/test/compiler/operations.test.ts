import { input, kernel, output, select } from "@halyard/core/kernel";
import { describe, test } from "vitest";
import { ARRAYS, expectAgreement } from "./harness.ts";

const SMALL = [0, 1, -1, 2, 3, -7, 31, 32, 33, 64, 255, 1e9 + 7, 2 ** 24 + 1, 2 ** 31 - 1, -(2 ** 31), -(2 ** 31) + 1];
const BIG = [...SMALL.map(BigInt), 2n ** 32n, 2n ** 53n + 1n, 2n ** 60n + 2n ** 36n + 1n, 2n ** 63n - 1n, -(2n ** 63n)];
const REAL = [
  0,
  -0,
  0.5,
  -1.5,
  2.5,
  1 / 3,
  -7,
  1e-40,
  5e-324,
  2 ** 31,
  -(2 ** 31) - 300,
  2 ** 32,
  2 ** 63,
  2 ** 64,
  3e38,
  -1e300,
  Infinity,
  -Infinity,
  Number.NaN,
];
const EDGES = { int32: SMALL, uint32: SMALL, int64: BIG, uint64: BIG, float32: REAL, float64: REAL };
const TYPES = Object.keys(EDGES);

const COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"];
const COMMON = ["neg", "abs", "add", "sub", "mul", "div", "rem", "min", "max", ...COMPARISONS];
const INTEGER = [...COMMON, "not", "and", "or", "xor", "shl", "shr"];
const FLOAT = [...COMMON, "floor", "ceil", "trunc", "round", "sqrt"];

function apply(op, a, b) {
  if (COMPARISONS.includes(op)) return select(a[op](b), a, a.neg());
  // The IR leaves the extremes of a NaN open.
  if (op === "min" || op === "max")
    return select(
      a
        .eq(a)
        .and(a.sub(a).eq(0))
        .and(a.lt(b).or(a.ge(b))),
      a[op](b),
      a,
    );
  return a[op](b);
}

describe.each(TYPES)("%s", (type) => {
  const x = ARRAYS[type].from(EDGES[type]);
  const ops = type.startsWith("float") ? FLOAT : INTEGER;
  const parameters = { x: input(type), y: output(type, 3) };
  const results = (count) => ({ data: new ARRAYS[type](count * x.length ** 2), shape: [count, x.length, x.length] });

  test.each([
    ["varying operands", (x, i, j) => [x.at(j), x.at(i.add(j).rem(x.shape[0]))]],
    ["a uniform right operand", (x, i, j) => [x.at(j), x.at(i)]],
    ["a uniform left operand", (x, i, j) => [x.at(i), x.at(j)]],
  ])("every operation on every pair of edge values, with %s", (_, operandsAt) => {
    const all = kernel(parameters, ({ x, y }, [i, j]) => {
      for (const [row, op] of ops.entries()) y.set([row, i, j], apply(op, ...operandsAt(x, i, j)));
    });
    expectAgreement(all, [x.length, x.length], { x, y: results(ops.length) });
  });

  test("every operation on uniform operands", () => {
    const all = kernel(parameters, ({ x, y }, [i, j]) => {
      for (const [row, op] of ops.entries()) y.set([row, i, j], apply(op, x.at(i), x.at(j)));
    });
    expectAgreement(all, [x.length, x.length, 1], { x, y: results(ops.length) });
  });

  test("every operation with a constant", () => {
    const constants = [...x];
    const all = kernel(parameters, ({ x, y }, [j]) => {
      for (const [row, op] of ops.entries()) {
        for (const [i, value] of constants.entries()) y.set([row, i, j], apply(op, x.at(j), value));
      }
    });
    expectAgreement(all, [x.length], { x, y: results(ops.length) });
  });

  test.each(TYPES)("a cast to %s, varying and as a scalar argument", (to) => {
    const convert = kernel(
      { x: input(type), scalar: type, y: output(to), z: output(to) },
      ({ x, scalar, y, z }, [i]) => {
        y.set(i, x.at(i).cast(to));
        z.set(i, scalar.cast(to));
      },
    );
    for (const scalar of [x[5], x[13]]) {
      expectAgreement(convert, [x.length], { x, scalar, y: new ARRAYS[to](x.length), z: new ARRAYS[to](x.length) });
    }
  });
});

test("int32 division by constants is exact beside every multiple near the ends of the range", () => {
  for (const divisor of [2, 3, 7, 9, 10, 255, 641, 1024, 65_537, 2 ** 30 + 1, 2 ** 31 - 1]) {
    const divide = kernel({ x: input("int32"), y: output("int32") }, ({ x, y }, [i]) => y.set(i, x.at(i).div(divisor)));
    const top = Math.floor(2 ** 31 / divisor) * divisor;
    const x = Int32Array.from(
      [0, divisor, top - divisor, top].flatMap((at) => [at - 1, at, at + 1]).flatMap((at) => [at, -at]),
    );
    expectAgreement(divide, [x.length], { x, y: new Int32Array(x.length) });
  }
});
