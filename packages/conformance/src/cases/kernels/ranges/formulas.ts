// Each kind of range, and the arrays that a point can have of its own.

import {
  argMax,
  argMin,
  constant,
  input,
  kernel,
  loop,
  maximum,
  minimum,
  output,
  parallel,
  reduce,
  scan,
  scratch,
  sum,
  table,
} from "@halyard/core/kernel";
import { check, equal } from "../../../harness/assert.ts";
import { topic } from "../../../harness/case.ts";
import type { CaseContext } from "../../../harness/context.ts";
import { numbersOf, rowsOf, sequence, smallIntegers, tensorOf, total, zeros } from "../evaluate.ts";
import { SHAPES } from "./rules.ts";

const largest = (values: readonly number[]) => values.reduce((a, b) => Math.max(a, b));
const smallest = (values: readonly number[]) => values.reduce((a, b) => Math.min(a, b));

async function checkFolds(t: CaseContext, type: "float32" | "int64"): Promise<void> {
  if (!t.device.info.kernelDTypes.includes(type)) t.skip(`the device's kernels have no ${type}`);
  const folds = kernel({ x: input(type, ["rows", "n"]), y: output(type, ["rows", 6]) }, ({ x, y }, [row]) => {
    const [n, at] = [x.shape[1], (j: Parameters<typeof x.at>[1]) => x.at(row, j)];
    const [top, bottom] = [argMax(0, n, at), argMin(0, n, at)];
    const results = [sum(0, n, at), maximum(0, n, at), minimum(0, n, at), top.value];
    for (const [column, result] of [...results, top.index.cast(type), bottom.index.cast(type)].entries()) {
      y.set([row, column], result);
    }
  });
  for (const [rows, n] of SHAPES) {
    const values = smallIntegers(t, rows * n, 100);
    const y = zeros(t, type, [rows, 6]);
    t.device.stream.launch(folds, [rows], { x: tensorOf(t, type, values, [rows, n]), y });
    const expected = rowsOf(values, rows).flatMap((own) => {
      const [high, low] = [largest(own), smallest(own)];
      return [total(own), high, low, high, own.indexOf(high), own.indexOf(low)];
    });
    equal(await numbersOf(y), expected, `with ${rows} points of ${n} steps, y`);
  }
}

export const formulaCases = topic(
  "ranges",
  {
    "float32 sums and extremes, of which the first wins": (t) => checkFolds(t, "float32"),
    "int64 sums and extremes, of which the first wins": (t) => checkFolds(t, "int64"),

    async "an empty range gives its identity, and a range of the lowest values its first index"(t) {
      const empty = kernel({ start: "int32", end: "int32", y: output("int32") }, ({ start, end, y }) => {
        const lowest = () => constant("int32", -(2 ** 31));
        const results = [sum(start, end, (j) => j), maximum(start, end, (j) => j), minimum(start, end, (j) => j)];
        for (const [at, result] of [...results, argMax(start, end, lowest).index].entries()) y.set(at, result);
      });
      const y = zeros(t, "int32", [4]);
      for (const [start, end, expected] of [
        [5, 5, [0, -(2 ** 31), 2 ** 31 - 1, -1]],
        [2 ** 31 - 1, -(2 ** 31), [0, -(2 ** 31), 2 ** 31 - 1, -1]],
        [-40, 40, [-40, 39, -40, -40]],
        [2 ** 31 - 21, 2 ** 31 - 1, [-230, 2 ** 31 - 2, 2 ** 31 - 21, 2 ** 31 - 21]],
      ] as const) {
        t.device.stream.launch(empty, [1], { start, end, y });
        equal(await y.read(), expected, `from ${start} to ${end}, y`);
      }
    },

    async "reduce combines several values of several types"(t) {
      const summary = kernel(
        { x: input("int32", ["rows", "n"]), y: output("int32", ["rows", 3]) },
        ({ x, y }, [row]) => {
          const [bits, squares, hasFour] = reduce(
            0,
            x.shape[1],
            [constant("int32", 0), constant("float32", 0), constant("bool", false)],
            (j) => [x.at(row, j), x.at(row, j).mul(x.at(row, j)).cast("float32"), x.at(row, j).eq(4)] as const,
            (a, b) => [a[0].xor(b[0]), a[1].add(b[1]), a[2].or(b[2])] as const,
          );
          for (const [column, result] of [bits, squares, hasFour].entries()) y.set([row, column], result.cast("int32"));
        },
      );
      for (const [rows, n] of SHAPES) {
        const values = smallIntegers(t, rows * n);
        const y = zeros(t, "int32", [rows, 3]);
        t.device.stream.launch(summary, [rows], { x: tensorOf(t, "int32", values, [rows, n]), y });
        const expected = rowsOf(values, rows).flatMap((own) => [
          own.reduce((a, b) => a ^ b),
          total(own.map((value) => value * value)),
          Number(own.includes(4)),
        ]);
        equal(await y.read(), expected, `with ${rows} points of ${n} steps, y`);
      }
    },

    async "scan gives each step its prefix, and the point the whole"(t) {
      const parameters = {
        x: input("float32", ["rows", "n"]),
        y: output("float32", ["rows", "n"]),
        all: output("float32"),
      };
      const prefixes = kernel(parameters, ({ x, y, all }, [row]) =>
        all.set(
          row,
          scan(
            0,
            x.shape[1],
            (j) => x.at(row, j),
            (j, soFar) => y.set([row, j], soFar),
          ),
        ),
      );
      for (const [rows, n] of SHAPES) {
        const values = smallIntegers(t, rows * n);
        const [y, all] = [zeros(t, "float32", [rows, n]), zeros(t, "float32", [rows])];
        t.device.stream.launch(prefixes, [rows], { x: tensorOf(t, "float32", values, [rows, n]), y, all });
        const expected = [...values];
        for (let at = 0; at < expected.length; at++)
          if (at % n > 0) expected[at] = total(expected.slice(at - 1, at + 1));
        equal(await numbersOf(y), expected, `with ${rows} points of ${n} steps, y`);
        equal(await numbersOf(all), rowsOf(values, rows).map(total), "the whole sums");
      }
    },

    async "a softmax is right, also in place"(t) {
      const softmax = kernel(
        { x: input("float32", ["rows", "n"]), y: output("float32", ["rows", "n"]) },
        ({ x, y }, [row]) => {
          const n = x.shape[1];
          const top = maximum(0, n, (j) => x.at(row, j));
          const whole = sum(0, n, (j) => x.at(row, j).sub(top).exp());
          parallel(0, n, (j) => y.set([row, j], x.at(row, j).sub(top).exp().div(whole)));
        },
      );
      for (const [rows, n] of SHAPES) {
        const values = smallIntegers(t, rows * n).map((value) => value + 100);
        const [x, y] = [tensorOf(t, "float32", values, [rows, n]), zeros(t, "float32", [rows, n])];
        t.device.stream.launch(softmax, [rows], { x, y });
        t.device.stream.launch(softmax, [rows], { x, y: x });
        const expected = rowsOf(
          values.map((value) => Math.exp(value - 100)),
          rows,
        ).flatMap((own) => {
          const whole = total(own);
          return own.map((weight) => weight / whole);
        });
        for (const actual of [await numbersOf(y), await numbersOf(x)]) {
          const wrong = expected.findIndex((value, at) => !(Math.abs((actual[at] as number) / value - 1) < 1e-4));
          check(wrong < 0, `element ${wrong} of ${rows}×${n} is near ${expected[wrong]}, but it is ${actual[wrong]}`);
        }
      }
    },

    async "each point has its own scratch array, which starts as zeros"(t) {
      const commonest = kernel({ x: input("uint8", ["rows", "n"]), y: output("int32", ["rows"]) }, ({ x, y }, [row]) =>
        loop(0, 2, () => {
          const counts = scratch("int32", [40]);
          parallel(0, x.shape[1], (j) => void counts.atomicAdd(x.at(row, j), 1));
          const { index, value } = argMax(0, 40, (bin) => counts.at(bin));
          y.set(row, value.mul(100).add(index));
        }),
      );
      for (const [rows, n] of [
        [2500, 3],
        [9, 301],
      ] as const) {
        const values = sequence(rows * n, () => t.random.integer(0, 45));
        const y = zeros(t, "int32", [rows]);
        t.device.stream.launch(commonest, [rows], { x: tensorOf(t, "uint8", values, [rows, n]), y });
        const expected = rowsOf(values, rows).map((own) => {
          const counts = sequence(40, (bin) => own.filter((value) => value === bin).length);
          return 100 * largest(counts) + counts.indexOf(largest(counts));
        });
        equal(await y.read(), expected, `with ${rows} points of ${n} steps, y`);
      }
    },

    async "scratch narrows what it stores, and a table gives its constants"(t) {
      const squares = sequence(300, (at) => at * at);
      const lookUp = kernel({ y: output("float32", ["n", 3]) }, ({ y }, [i]) => {
        const bytes = scratch("int8", [2, 2]);
        bytes.set([1, i.and(1)], i);
        y.set([i, 0], bytes.at(1, 0).add(bytes.at(1, 1)).cast("float32"));
        y.set([i, 1], table("int32", squares).at(i.sub(1)).cast("float32"));
        y.set([i, 2], table("float16", [0.5, -2, 2049]).at(i));
      });
      const y = zeros(t, "float32", [303, 3]);
      t.device.stream.launch(lookUp, [303], { y });
      equal(
        await numbersOf(y),
        sequence(303, (i) => [(i << 24) >> 24, squares[i - 1] ?? 0, [0.5, -2, 2048][i] ?? 0]).flat(),
      );
    },
  },
  ["kernels"],
);
