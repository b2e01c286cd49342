// The rules of ranges, each at shapes that lead to different schedules.

import {
  breakIf,
  constant,
  input,
  kernel,
  loop,
  output,
  parallel,
  scan,
  sum,
  variable,
  when,
} from "@halyard/core/kernel";
import { check, equal, throwsCode } from "../../../harness/assert.ts";
import { topic } from "../../../harness/case.ts";
import type { CaseContext } from "../../../harness/context.ts";
import { requireNearestRounding } from "../accuracy.ts";
import { numbersOf, rowsOf, sequence, smallIntegers, tensorOf, total, zeros } from "../evaluate.ts";

/** Points and steps: many points with short ranges, a few with long ones, and one with a very long one. */
export const SHAPES = [
  [70, 3],
  [9, 301],
  [1, 70_001],
] as const;

const ROWS = { x: input("float32", ["rows", "n"]), y: output("float32", ["rows"]) };

const rowSums = kernel(ROWS, ({ x, y }, [row]) =>
  y.set(
    row,
    sum(0, x.shape[1], (j) => x.at(row, j)),
  ),
);

/** The sum of `count` copies of `value` for each of `rows` points, which takes no memory for them. */
async function sumsOfCopies(t: CaseContext, value: number, rows: number, count: number): Promise<number[]> {
  const y = zeros(t, "float32", [rows]);
  t.device.stream.launch(rowSums, [rows], { x: tensorOf(t, "float32", [value]).broadcastTo([rows, count]), y });
  return numbersOf(y);
}

export const rangeRuleCases = topic(
  "range rules",
  {
    async "ranges nest, stand in branches and loops, and take bounds from memory"(t) {
      const nested = kernel({ ...ROWS, ends: input("int32", ["rows"]) }, ({ x, ends, y }, [row]) => {
        const result = variable("float32", 0);
        loop(0, 2, (round) =>
          when(row.add(round).rem(3).ne(0), () => {
            const inner = sum(round, ends.at(row), (j) => sum(0, 2, (k) => x.at(row, j.sub(k))));
            result.set(result.get().add(inner));
          }),
        );
        y.set(row, result.get());
      });
      for (const [rows, n] of SHAPES) {
        const [values, ends] = [smallIntegers(t, rows * n), sequence(rows, (row) => n - (row % 5))];
        const args = { x: tensorOf(t, "float32", values, [rows, n]), ends: tensorOf(t, "int32", ends) };
        const y = zeros(t, "float32", [rows]);
        t.device.stream.launch(nested, [rows], { ...args, y });
        const expected = rowsOf(values, rows).map((own, row) => {
          const steps = (round: number) => own.filter((_, j) => j >= round && j < (ends[row] as number)).length;
          const sumFrom = (round: number) =>
            total(sequence(steps(round), (step) => (own[round + step] as number) + (own[round + step - 1] ?? 0)));
          return total([0, 1].filter((round) => (row + round) % 3 !== 0).map(sumFrom));
        });
        equal(await numbersOf(y), expected, `with ${rows} points of ${n} steps, y`);
      }
    },

    async "a range sees what its point did before it, and what follows sees what it did"(t) {
      const relay = kernel(
        { y: output("int32", ["rows", "n"]), z: output("int32", ["rows", "n"]) },
        ({ y, z }, [row]) => {
          const n = y.shape[1];
          z.set([row, 0], row.add(7));
          parallel(0, n, (j) => y.set([row, j], z.at(row, 0).add(j)));
          parallel(0, n, (j) => z.set([row, j], y.at(row, n.sub(1).sub(j))));
          y.set([row, 0], z.at(row, 0).add(z.at(row, n.sub(1))));
        },
      );
      for (const [rows, n] of SHAPES) {
        const [y, z] = [zeros(t, "int32", [rows, n]), zeros(t, "int32", [rows, n])];
        t.device.stream.launch(relay, [rows], { y, z });
        const each = (valueAt: (first: number, j: number) => number) =>
          sequence(rows * n, (at) => valueAt(Math.floor(at / n) + 7, at % n));
        equal(
          await z.read(),
          each((first, j) => first + n - 1 - j),
          "z",
        );
        equal(
          await y.read(),
          each((first, j) => (j === 0 ? 2 * first + n - 1 : first + j)),
          "y",
        );
      }
    },

    async "code outside ranges happens once for a point, and each step once"(t) {
      const counting = kernel({ ...ROWS, counts: output("int32", [2]) }, ({ x, y, counts }, [row]) => {
        const steps = sum(0, x.shape[1], (j) => {
          counts.atomicAdd(1, 1);
          return x.at(row, j);
        });
        const ticket = counts.atomicAdd(0, 1);
        y.set(row, y.at(row).add(steps).add(ticket.cast("float32")));
      });
      for (const [rows, n] of SHAPES) {
        const x = tensorOf(t, "float32", Array(rows * n).fill(1), [rows, n]);
        const [y, counts] = [zeros(t, "float32", [rows]), zeros(t, "int32", [2])];
        t.device.stream.launch(counting, [rows], { x, y, counts });
        equal(await counts.read(), [rows, rows * n], "the counts of points and of steps");
        equal(
          (await numbersOf(y)).sort((a, b) => a - b),
          sequence(rows, (ticket) => n + ticket),
          "sorted, y",
        );
      }
    },

    "a step may not set an outer variable or leave an outer loop, nor a scan's term store"() {
      const refuses = (body: Parameters<typeof kernel<typeof ROWS>>[1], mention: string) =>
        throwsCode("INVALID_ARGUMENT", () => kernel(ROWS, body), mention);
      refuses(() => {
        const outer = variable("int32", 0);
        parallel(0, 4, (j) => outer.set(j));
      }, "variable");
      refuses(() => loop(0, 4, () => parallel(0, 4, (j) => breakIf(j.eq(2)))), "breakIf");
      refuses(({ y }) => {
        const storing = () => {
          y.set(0, 1);
          return constant("int32", 1);
        };
        scan(0, 4, storing, () => {});
      }, "store");
    },

    async "2^25 ones sum to 2^25, and 2^24 copies of 0.1 are right to 1 part in 10,000"(t) {
      equal(await sumsOfCopies(t, 1, 1, 2 ** 25), [2 ** 25], "the sum of ones");
      for (const [rows, count] of [
        [1, 2 ** 24],
        [40, 2 ** 17],
      ] as const) {
        for (const actual of await sumsOfCopies(t, 0.1, rows, count)) {
          check(
            Math.abs(actual / count / 0.1 - 1) < 1e-4,
            `${count} copies of 0.1 sum to a tenth of that, not ${actual}`,
          );
        }
      }
    },

    async "integer sums wrap"(t) {
      const wrapping = kernel({ n: "int32", y: output("int32") }, ({ n, y }) =>
        y.set(
          0,
          sum(0, n, (j) => j.mul(j).mul(977)),
        ),
      );
      const y = zeros(t, "int32", [1]);
      t.device.stream.launch(wrapping, [1], { n: 100_003, y });
      const terms = sequence(100_003, (j) => Math.imul(Math.imul(j, j), 977));
      equal(await y.read(), [total(terms) | 0]);
    },

    async "the same launch gives the same bits every time"(t) {
      for (const [rows, n] of SHAPES) {
        const x = tensorOf(
          t,
          "float32",
          sequence(rows * n, () => (t.random.fraction() - 0.5) * 1000),
          [rows, n],
        );
        const results = sequence(4, () => zeros(t, "float32", [rows]));
        for (const y of results) t.stream().launch(rowSums, [rows], { x, y });
        const [first, ...others] = await Promise.all(results.map((y) => y.read()));
        for (const other of others) equal(other, first, `with ${rows} points of ${n} steps, a later result`);
      }
    },

    async "a term's own arithmetic, and what follows the sum, are not regrouped"(t) {
      await requireNearestRounding(t);
      const large = 12_582_912;
      const rounding = kernel(ROWS, ({ x, y }, [row]) => {
        const whole = sum(0, x.shape[1], (j) => x.at(row, j).add(large).sub(large));
        y.set(row, whole.add(0.25).add(large).sub(large));
      });
      for (const [rows, n] of SHAPES) {
        const y = zeros(t, "float32", [rows]);
        t.device.stream.launch(rounding, [rows], {
          x: tensorOf(t, "float32", Array(rows * n).fill(2.3), [rows, n]),
          y,
        });
        equal(await y.read(), Array(rows).fill(2 * n), `with ${rows} points of ${n} steps, y`);
      }
    },
  },
  ["kernels"],
);
