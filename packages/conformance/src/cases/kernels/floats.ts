import { constant, kernel, loop, output, select, type Value, variable } from "@halyard/core/kernel";
import { equal } from "../../harness/assert.ts";
import { type Case, topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { checkNear, type InexactOp, requireNearestRounding, runsWgsl } from "./accuracy.ts";
import type { Element } from "./elements.ts";
import { checkExactly, type Expectation, evaluate, pairsOf, sequence, zeros } from "./evaluate.ts";
import { comparisons } from "./integers.ts";

const ORDINARY = [0.5, -0.5, 1.5, 2.5, -2.5, 0.49999997, 0.1, -7.25, 3, 8388607.5, 16777216, 1e15].map(Math.fround);
const SPECIAL = [0, -0, 1, -3, 2 ** -149, -(2 ** -130), 2 ** -126, 2 ** 127, Infinity, -Infinity, Number.NaN];

const roundToEven = (a: number) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a));
const unsignedZero = (element: Element) => Number(element) + 0;

const ROUNDED: Expectation[] = [
  { name: "add", compute: (a, b) => a.add(b), expected: (a, b) => a + b },
  { name: "sub", compute: (a, b) => a.sub(b), expected: (a, b) => a - b },
  { name: "mul", compute: (a, b) => a.mul(b), expected: (a, b) => a * b },
];

const EXACT: Expectation[] = [
  { name: "neg", compute: (a) => a.neg(), expected: (a) => -a },
  { name: "abs", compute: (a) => a.abs(), expected: Math.abs },
  { name: "floor", compute: (a) => a.floor(), expected: Math.floor },
  { name: "ceil", compute: (a) => a.ceil(), expected: Math.ceil },
  { name: "trunc", compute: (a) => a.trunc(), expected: Math.trunc },
  { name: "round", compute: (a) => a.round(), expected: roundToEven },
];

const EXTREMES: Expectation[] = [
  { name: "min", compute: (a, b) => a.min(b), expected: Math.min },
  { name: "max", compute: (a, b) => a.max(b), expected: Math.max },
  { name: "clamp", compute: (a) => a.clamp(-1, 2), expected: (a) => Math.min(Math.max(a, -1), 2) },
];

const REMAINDER: Expectation = { name: "rem", compute: (a, b) => a.rem(b), expected: (a, b) => a % b };

const evenly = (low: number, high: number) => sequence(1001, (step) => low + ((high - low) * step) / 1000);
const magnitudes = (low: number, high: number) => evenly(low, high).map((exponent) => 2 ** exponent);
const ANGLES = [...evenly(-7, 7), ...evenly(-1e4, 1e4), ...sequence(64, (turns) => (turns * 99 * Math.PI) / 2)];

const DOMAINS = {
  sqrt: magnitudes(-100, 100),
  exp: [...evenly(-1, 1), ...evenly(-87, 88)],
  log: [...evenly(0.5, 2), ...magnitudes(-125, 127)],
  sin: ANGLES,
  cos: ANGLES,
  tanh: [...evenly(-12, 12), ...magnitudes(-100, 127), ...magnitudes(-100, 127).map((size) => -size)],
};

async function checkAccuracy(
  t: CaseContext,
  type: "float32" | "float64",
  op: InexactOp,
  operands: readonly (readonly number[])[],
): Promise<void> {
  const rounded = operands.map((pair) => pair.map(Math.fround) as [number, number]);
  const [results] = await evaluate(t, [type, type], rounded, [(a, b) => a[op](b)]);
  for (const [index, [a, b]] of rounded.entries()) {
    const expected = op === "div" ? a / b : Math[op](a, b);
    checkNear(t.device, op, results?.[index] as number, expected, `${op} of ${rounded[index]?.join(" and ")}`);
  }
}

function casesFor(type: "float32" | "float64"): Case[] {
  const types = [type, type] as const;
  const accuracyCases = Object.entries(DOMAINS).map(([op, domain]) => {
    const operands = domain.map((value) => [value]);
    return [`${type} ${op} is accurate`, (t: CaseContext) => checkAccuracy(t, type, op as InexactOp, operands)];
  });
  return topic(
    "kernel floats",
    {
      async [`${type} arithmetic is rounded correctly, and round takes ties to even`](t) {
        await checkExactly(t, types, pairsOf(ORDINARY), [...EXACT, ...EXTREMES], unsignedZero);
        await checkExactly(t, [type, "bool"], pairsOf(ORDINARY), comparisons());
        await requireNearestRounding(t);
        await checkExactly(t, types, pairsOf(ORDINARY), ROUNDED, unsignedZero);
      },

      [`${type} rem has the dividend's sign`]: (t) =>
        checkExactly(t, types, pairsOf([5.5, -5.5, 2, -2, 0.75, 100.25]), [REMAINDER], unsignedZero),

      async [`${type} NaN is unequal to everything, and neither above nor below it`](t) {
        const operands = pairsOf([Number.NaN, 1, -2]);
        const negated = comparisons<number>().map<Expectation>(({ name, compute, expected }) => ({
          name: `not ${name}`,
          compute: (a, b) => (compute(a, b) as Value<"bool">).not(),
          expected: (a, b) => Number(!expected(a, b)),
        }));
        // Apart, since a compiler inverts a comparison only where nothing else uses it.
        for (const expectations of [comparisons<number>(), negated])
          await checkExactly(t, [type, "bool"], operands, expectations);
        const cleaned: Expectation[] = [
          { name: "select(a ≠ a, 0, a)", compute: (a) => select(a.ne(a), 0, a), expected: (a) => a || 0 },
          { name: "select(a = a, a, 7)", compute: (a) => select(a.eq(a), a, 7), expected: (a) => a || 7 },
          { name: "select(a > 0, a, 0)", compute: (a) => select(a.gt(0), a, 0), expected: (a) => Math.max(a || 0, 0) },
          { name: "select(a < 0, 0, a)", compute: (a) => select(a.lt(0), 0, a), expected: (a) => Math.max(a, 0) },
          { name: "a ≥ a", compute: (a) => a.ge(a).cast(type), expected: (a) => Number(!Number.isNaN(a)) },
        ];
        await checkExactly(t, types, operands, cleaned);
      },

      async [`${type} div by a constant zero is infinite, and rem is NaN`](t) {
        await checkExactly(
          t,
          types,
          [[3], [-3]],
          [
            { name: "div by 0", compute: (a) => a.div(0), expected: (a) => a / 0 },
            { name: "rem by 0", compute: (a) => a.rem(0), expected: () => Number.NaN },
            {
              name: "div by a variable that is 0",
              compute: (a) => a.div(variable(type, 0).get()),
              expected: (a) => a / 0,
            },
            {
              name: "div by 0 or 1",
              compute: (a) => a.div(select(a.gt(0), constant(type, 0), 1)),
              expected: (a) => (a > 0 ? Infinity : a),
            },
          ],
        );
      },

      async [`${type} div and pow are accurate`](t) {
        await checkAccuracy(t, type, "div", pairsOf(ORDINARY));
        const powers = [0.01, 0.5, 1, 2, 3.7, 255].flatMap((base) =>
          [-3, -0.5, 0, 1 / 2.2, 1, 2, 7].map((y) => [base, y]),
        );
        await checkAccuracy(t, type, "pow", powers);
      },

      ...Object.fromEntries(accuracyCases),

      async [`${type} arithmetic keeps NaN, infinities, subnormals and -0`](t) {
        if (runsWgsl(t.device)) t.skip("WGSL promises nothing of them");
        const quotient: Expectation = { name: "div", compute: (a, b) => a.div(b), expected: (a, b) => a / b };
        await checkExactly(t, types, pairsOf(SPECIAL), [...ROUNDED, ...EXACT, REMAINDER]);
        await checkExactly(t, types, pairsOf(SPECIAL.filter((value) => value !== -3)), [quotient]);
        await checkExactly(t, [type, "bool"], pairsOf(SPECIAL), comparisons());
      },

      async [`${type} functions are right at the ends of their domains`](t) {
        if (runsWgsl(t.device)) t.skip("WGSL promises nothing there");
        const operands = [0, -1, 2 ** -140, 88.7, 1000, -1000, Infinity, -Infinity, Number.NaN].map((value) => [value]);
        for (const op of Object.keys(DOMAINS)) await checkAccuracy(t, type, op as InexactOp, operands);
      },
    },
    [`kernels:${type}`],
  );
}

export const floatCases: Case[] = [
  ...casesFor("float32"),
  ...casesFor("float64"),
  ...topic(
    "kernel floats",
    {
      async "a loop summing 0 to 9999 gives 49995000 in int32 and 49992896 in float32"(t) {
        const sums = kernel(
          { end: "int32", whole: output("int32"), real: output("float32") },
          ({ end, whole, real }, [i]) => {
            const wholeSum = variable("int32", 0);
            const realSum = variable("float32", 0);
            loop(0, end, (term) => {
              wholeSum.set(wholeSum.get().add(term));
              realSum.set(realSum.get().add(term.cast("float32")));
            });
            whole.set(i, wholeSum.get());
            real.set(i, realSum.get());
          },
        );
        const [whole, real] = [zeros(t, "int32", [5]), zeros(t, "float32", [5])];
        t.device.stream.launch(sums, [5], { end: 10000, whole, real });
        equal(await whole.read(), Array(5).fill(49995000));
        await requireNearestRounding(t);
        equal(await real.read(), Array(5).fill(49992896));
      },

      async "constants of every size compile, infinities and NaN too"(t) {
        const finite = [1e-37, 0.1, -3.4028234e38, 16777216, 1e21].map(Math.fround);
        const values = [...finite, Infinity, -Infinity, Number.NaN, -0, 2 ** -149];
        const computations = values.map<Expectation["compute"]>(
          (value) => (a) => select(a.gt(0), constant("float32", value), 1),
        );
        const results = (await evaluate(t, ["float32", "float32"], [[1]], computations)).flat();
        // WGSL may flush a subnormal, and drop the sign of a zero.
        const promised = runsWgsl(t.device) ? values.slice(0, -2) : values;
        equal(results.slice(0, promised.length), promised);
      },
    },
    ["kernels"],
  ),
];
