// The rows that are written as formulas. The matrix has the value (row + column) % 4, so every result is known.

import { ok } from "node:assert";
import { Tensor } from "@halyard/core";
import { input, kernel, maximum, output, parallel, sum, type Value } from "@halyard/core/kernel";
import type { Row } from "./plan.ts";
import { device, measure, plan, stream } from "./timing.ts";

const ROWS = { x: input("float32", ["m", "n"]), y: output("float32", ["m", "n"]) };

const pattern = kernel({ y: ROWS.y }, ({ y }, [i, j]) => y.set([i, j], i.add(j).and(3).cast("float32")));

const total = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }) =>
  y.set(
    0,
    sum(0, x.shape[0], (i) => x.at(i)),
  ),
);

const softmax = kernel(ROWS, ({ x, y }, [row]) => {
  const n = x.shape[1];
  const top = maximum(0, n, (j) => x.at(row, j));
  const weight = (j: Value<"int32">) => x.at(row, j).sub(top).exp();
  const weights = sum(0, n, weight);
  parallel(0, n, (j) => y.set([row, j], weight(j).div(weights)));
});

const rmsNorm = kernel(ROWS, ({ x, y }, [row]) => {
  const n = x.shape[1];
  const gain = sum(0, n, (j) => x.at(row, j).mul(x.at(row, j)))
    .div(n.cast("float32"))
    .add(1e-6)
    .rsqrt();
  parallel(0, n, (j) => y.set([row, j], x.at(row, j).mul(gain)));
});

const matvec = kernel(
  { w: input("float16", ["m", "n"]), x: input("float16", ["n"]), y: output("float32", ["m"]) },
  ({ w, x, y }, [row]) =>
    y.set(
      row,
      sum(0, x.shape[0], (j) => w.at(row, j).mul(x.at(j))),
    ),
);

const matmul = kernel(
  { a: input("float32", ["m", "k"]), b: input("float32", ["k", "n"]), c: ROWS.y },
  ({ a, b, c }, [i, j]) =>
    c.set(
      [i, j],
      sum(0, a.shape[1], (k) => a.at(i, k).mul(b.at(k, j))),
    ),
);

function patterned(side: number): Tensor<"float32"> {
  const y = Tensor.empty([side, side], { device });
  stream.launch(pattern, y.shape, { y });
  return y;
}

/** Times a row that fills `result`, whose last element must then be `expected`. */
async function measureInto(row: Row, result: Tensor, expected: number, operation: () => unknown): Promise<void> {
  result.fill(0);
  await measure(row, operation);
  const actual = Number(await result.reshape([result.size]).select(0, -1).toArray());
  ok(Math.abs(actual / expected - 1) < 1e-4, `${row} gave ${actual}, not ${expected}`);
}

export async function formulas(): Promise<void> {
  const { side, productSide } = plan;
  using x = patterned(side);
  using y = Tensor.empty(x.shape, { device });
  using halves = x.astype("float16");
  using bytes = Tensor.empty(x.shape, { device, dtype: "uint8" });
  // The last element is 2, and every row has 0, 1, 2 and 3 equally often: their mean is 1.5, and that of their squares 3.5.
  const [one, column] = [y.select(0, 0).slice(0, 0, 1), y.select(0, 0)];
  const weights = (side / 4) * (1 + Math.E + Math.E ** 2 + Math.E ** 3);
  await measureInto("sum", one, 1.5 * x.size, () => stream.launch(total, [1], { x: x.reshape([x.size]), y: one }));
  await measureInto("softmax", y, Math.E ** 2 / weights, () => stream.launch(softmax, [side], { x, y }));
  await measureInto("norm", y, 2 / Math.sqrt(3.5), () => stream.launch(rmsNorm, [side], { x, y }));
  await measureInto("matvec", column, 3.5 * side, () =>
    stream.launch(matvec, [side], { w: halves, x: halves.select(0, -1), y: column }),
  );
  await measureInto("transpose", y, 2, () => y.copyFrom(x.permute([1, 0])));
  await measureInto("byteCast", bytes, 2, () => bytes.copyFrom(x, { cast: true }));
  using a = patterned(productSide);
  using c = Tensor.empty(a.shape, { device });
  await measureInto("product", c, 3.5 * productSide, () => stream.launch(matmul, c.shape, { a, b: a, c }));
}
