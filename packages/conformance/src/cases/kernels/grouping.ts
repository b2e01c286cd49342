// Float arithmetic is done as it is written. The operands are loaded from arrays, so that core folds nothing and the
// whole expression reaches the backend's compiler.

import { constant, input, kernel, loop, output, select, variable } from "@halyard/core/kernel";
import { equal } from "../../harness/assert.ts";
import { type Case, topic } from "../../harness/case.ts";
import { checkNear, requireNearestRounding } from "./accuracy.ts";
import { checkExactly, type Expectation, evaluate, pairsOf, tensorOf, zeros } from "./evaluate.ts";

const { fround } = Math;
const FLOAT32 = ["float32", "float32"] as const;
/** Float32 values are 1 apart around this, so adding it and taking it away again rounds to a whole number. */
const ROUNDER = 12582912;

const rounded = (value: number) => fround(fround(value + ROUNDER) - ROUNDER);

/** Each gives a different result for some operands below, if it is regrouped. A product that feeds a sum is exact. */
const WRITTEN: Expectation[] = [
  { name: "a + 12582912 - 12582912", compute: (a) => a.add(ROUNDER).sub(ROUNDER), expected: rounded },
  { name: "a + b - b", compute: (a, b) => a.add(b).sub(b), expected: (a, b) => fround(a + b) - b },
  { name: "-(a + b) + a", compute: (a, b) => a.add(b).neg().add(a), expected: (a, b) => a - fround(a + b) },
  {
    name: "a sum through a select",
    compute: (a, b) => select(b.gt(0), a.add(ROUNDER), ROUNDER).sub(ROUNDER),
    expected: (a, b) => (b > 0 ? rounded(a) : 0),
  },
  {
    name: "a sum through a variable",
    compute: (a) => variable(a.type, a.add(ROUNDER)).get().sub(ROUNDER),
    expected: rounded,
  },
  { name: "a + b == b", compute: (a, b) => a.add(b).eq(b).cast("float32"), expected: (a, b) => +(fround(a + b) === b) },
  { name: "a + b > b", compute: (a, b) => a.add(b).gt(b).cast("float32"), expected: (a, b) => +(fround(a + b) > b) },
  {
    name: "a × 0.1 × 7.3",
    compute: (a) => a.mul(0.1).mul(7.3),
    expected: (a) => fround(a * fround(0.1)) * fround(7.3),
  },
  { name: "a × b × a", compute: (a, b) => a.mul(b).mul(a), expected: (a, b) => fround(a * b) * a },
  { name: "(a + 1000) × 0.3", compute: (a) => a.add(1000).mul(0.3), expected: (a) => fround(a + 1000) * fround(0.3) },
  { name: "a × 2^24 + a", compute: (a) => a.mul(2 ** 24).add(a), expected: (a) => a * 2 ** 24 + a },
  {
    name: "b × 2^25 - b × 0.5 - b × 2^25",
    compute: (_, b) =>
      b
        .mul(2 ** 25)
        .sub(b.mul(0.5))
        .sub(b.mul(2 ** 25)),
    expected: (_, b) => fround(b * 2 ** 25 - b * 0.5) - b * 2 ** 25,
  },
];

const OPERANDS = pairsOf([2.3, -0.7, 1e-8, 1.9, 3, 1234.567, 2 ** 24, -3e9].map(fround));

export const groupingCases: Case[] = topic(
  "kernel float grouping",
  {
    async "sums, products and comparisons of them are rounded as they are written"(t) {
      await requireNearestRounding(t);
      // One kernel for each, since a compiler may leave alone a result that several expressions share.
      for (const written of WRITTEN) await checkExactly(t, FLOAT32, OPERANDS, [written], (value) => Number(value) + 0);
    },

    async "log(1 - p + 1e-8) is -18.42068 where p is 1"(t) {
      const [results] = await evaluate(t, FLOAT32, [[1]], [(p) => constant(p.type, 1).sub(p).add(1e-8).log()]);
      checkNear(t.device, "log", results?.[0] as number, Math.log(fround(1e-8)), "the logarithm");
    },

    async "a chain of products and quotients stays in range, where another order would not"(t) {
      const chains: Expectation["compute"][] = [
        (a) => a.div(1e20).div(1e25),
        (a, b) => a.div(b).div(b),
        (a) => a.mul(1e-20).mul(1e-25),
      ];
      const results = await evaluate(t, FLOAT32, [[1e35, 1e22]], chains);
      equal(
        results.map(([result]) => Number(result).toPrecision(4)),
        ["1.000e-10", "1.000e-9", "1.000e-10"],
      );
    },

    async "a sum that is stored and loaded again stays rounded"(t) {
      await requireNearestRounding(t);
      const roundInPlace = kernel({ x: output("float32") }, ({ x }, [i]) => {
        x.set(i, x.at(i).add(ROUNDER));
        x.set(i, x.at(i).sub(ROUNDER));
      });
      const x = tensorOf(t, "float32", [2.3, -7.6]);
      t.device.stream.launch(roundInPlace, [2], { x });
      equal(await x.read(), [2, -8]);
    },

    async "a Kahan sum of 2^24 and 10,000 ones gives 16787216, where a plain one gives 16777216"(t) {
      await requireNearestRounding(t);
      const sums = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }) => {
        const [plain, total, lost] = [variable("float32", 0), variable("float32", 0), variable("float32", 0)];
        loop(0, x.shape[0], (index) => {
          const term = x.at(index).sub(lost.get());
          const next = total.get().add(term);
          lost.set(next.sub(total.get()).sub(term));
          total.set(next);
          plain.set(plain.get().add(x.at(index)));
        });
        y.set(0, total.get());
        y.set(1, plain.get());
      });
      const y = zeros(t, "float32", [2]);
      t.device.stream.launch(sums, [1], { x: tensorOf(t, "float32", [2 ** 24, ...Array(10_000).fill(1)]), y });
      equal(await y.read(), [16787216, 16777216]);
    },
  },
  ["kernels"],
);
