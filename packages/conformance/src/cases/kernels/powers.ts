import { input, kernel, output } from "@halyard/core/kernel";
import { equal } from "../../harness/assert.ts";
import { type Case, topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { checkNear } from "./accuracy.ts";
import { checkExactly, type Expectation, evaluate, sequence, tensorOf, zeros } from "./evaluate.ts";

type FloatType = "float32" | "float64";
type Power = readonly [base: number, exponent: number, result: number];

/** Whole results below 2^24, by way of whole exponents, of roots, and of negative exponents. */
function wholePowers(): Power[] {
  const powers: Power[] = [
    [2 ** 64, 23 / 64, 2 ** 23],
    [2 ** -64, -1 / 64, 2],
    [4095 ** 2 * 2 ** 24, 0.5, 4095 * 2 ** 12],
  ];
  for (const root of [...sequence(40, (index) => index + 2), 255, 1000, 4095]) {
    for (let count = 1, result = root; result < 2 ** 24; count++, result *= root) {
      powers.push([root, count, result], [-root, count, count % 2 ? -result : result]);
      for (let degree = 2, base = root * root; base < 2 ** 24; degree *= 2, base *= base) {
        powers.push([base, count / degree, result]);
      }
      if (Number.isInteger(Math.log2(root)))
        powers.push([1 / root, -count, result], [1 / root ** 2, -count / 2, result]);
    }
  }
  return powers;
}

/** As in C. JavaScript differs only in giving NaN for 1 to the power of NaN, and for ±1 to an infinite power. */
const POW: Expectation = {
  name: "pow",
  compute: (a, b) => a.pow(b),
  expected: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
};

const EDGES = [0, -0, 1, -1, Infinity, -Infinity, Number.NaN];
/** Each pair has a result that needs no rounding. */
const EDGE_OPERANDS = [
  ...EDGES.flatMap((base) => [...EDGES, 2, -2, 3, -3, 0.5, -0.5].map((exponent) => [base, exponent])),
  ...[0.5, -0.5, 3, -3].flatMap((base) => [0, Infinity, -Infinity, Number.NaN].map((exponent) => [base, exponent])),
];

async function checkPowers(t: CaseContext, type: FloatType, powers: readonly Power[]): Promise<void> {
  const [results] = await evaluate(t, [type, type], powers, [POW.compute]);
  for (const [index, [base, exponent, result]] of powers.entries()) {
    equal(results?.[index], result, `${base} to the power of ${exponent}`);
  }
}

function casesFor(type: FloatType): Case[] {
  return topic(
    "kernel powers",
    {
      [`${type} pow is exact where the result is a whole number below 2^24`]: (t) =>
        checkPowers(t, type, wholePowers()),

      async [`${type} pow of a negative base is negative for an odd exponent, and NaN for a fraction`](t) {
        const operands = [-0.3, -1, -1.5, -2.25].flatMap((base) =>
          [-41, -40, -3, -2, 0, 0.5, 1, 2.5, 7, 32, 33, 64].map((y) => [Math.fround(base), y] as const),
        );
        const [results] = await evaluate(t, [type, type], operands, [POW.compute]);
        for (const [index, [base, exponent]] of operands.entries()) {
          checkNear(
            t.device,
            "pow",
            results?.[index] as number,
            base ** exponent,
            `${base} to the power of ${exponent}`,
          );
        }
        await checkPowers(t, type, [
          [-1, 2 ** 24 - 1, -1],
          [-1, 2 ** 24 + 2, 1],
          [-1, 1e30, 1],
        ]);
      },

      [`${type} pow of zeros, ones, infinities and NaN is C's`]: (t) =>
        checkExactly(t, [type, type], EDGE_OPERANDS, [POW]),
    },
    [`kernels:${type}`],
  );
}

export const powerCases: Case[] = [
  ...casesFor("float32"),
  ...casesFor("float64"),
  ...topic(
    "kernel powers",
    {
      async "(-2)^5 is -32, and 10² and 5³ cast to 100 and 125, wherever the exponent comes from"(t) {
        for (const [base, exponent, result] of [
          [-2, 5, -32],
          [10, 2, 100],
          [5, 3, 125],
        ] as const) {
          const raise = kernel({ x: input("float32"), scalar: "float32", y: output("int32") }, ({ x, scalar, y }) => {
            for (const [index, power] of [exponent, scalar, x.at(1)].entries())
              y.set(index, x.at(0).pow(power).cast("int32"));
          });
          const y = zeros(t, "int32", [3]);
          t.device.stream.launch(raise, [1], { x: tensorOf(t, "float32", [base, exponent]), scalar: exponent, y });
          equal(await y.read(), [result, result, result], `${base}^${exponent} by [a constant, a scalar, an element]`);
        }
      },
    },
    ["kernels"],
  ),
];
