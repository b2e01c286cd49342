// Sums of products, at sizes that leave every tile ragged.

import { input, kernel, output, sum } from "@halyard/core/kernel";
import { equal } from "../../../harness/assert.ts";
import { topic } from "../../../harness/case.ts";
import { exactHalf } from "../elements.ts";
import { numbersOf, sequence, smallIntegers, tensorOf, total, zeros } from "../evaluate.ts";

/** The row-major product of an m×k and a k×n matrix. */
function productOf([m, k, n]: readonly [number, number, number], a: readonly number[], b: readonly number[]): number[] {
  return sequence(m * n, (at) => {
    const [row, column] = [Math.floor(at / n), at % n];
    return total(sequence(k, (step) => (a[row * k + step] as number) * (b[step * n + column] as number)));
  });
}

function transposed(values: readonly number[], rows: number): number[] {
  const columns = values.length / rows;
  return sequence(values.length, (at) => values[(at % rows) * columns + Math.floor(at / rows)] as number);
}

export const productCases = topic(
  "products",
  {
    async "a matrix product is right for plain and transposed factors, and a depth that is empty or long"(t) {
      const matmul = kernel(
        { a: input("float32", ["m", "k"]), b: input("float32", ["k", "n"]), c: output("float32", ["m", "n"]) },
        ({ a, b, c }, [i, j]) =>
          c.set(
            [i, j],
            sum(0, a.shape[1], (k) => a.at(i, k).mul(b.at(k, j))),
          ),
      );
      for (const sizes of [
        [67, 270, 75],
        [64, 32, 128],
        [5, 20_000, 6],
        [9, 0, 9],
      ] as const) {
        const [m, k, n] = sizes;
        const [left, right] = [smallIntegers(t, m * k), smallIntegers(t, k * n)];
        const [a, expected] = [tensorOf(t, "float32", left, [m, k]), productOf(sizes, left, right)];
        const factors = [tensorOf(t, "float32", right, [k, n])];
        if (m > 60) factors.push(tensorOf(t, "float32", transposed(right, k), [n, k]).permute([1, 0]));
        for (const b of factors) {
          const c = tensorOf(t, "float32", Array(m * n).fill(7), [m, n]);
          t.device.stream.launch(matmul, [m, n], { a, b, c });
          equal(await numbersOf(c), expected, `at ${sizes.join("×")}, with b's strides ${b.strides}, c`);
        }
      }
    },

    async "a batch of products takes any factor, and an epilogue"(t) {
      const layer = kernel(
        { a: input("float16", ["h", "m", "k"]), b: input("int8", ["k", "n"]), c: output("float32", ["h", "m", "n"]) },
        ({ a, b, c }, [h, i, j]) => {
          const scaled = sum(0, a.shape[2], (k) => a.at(h, i, k).mul(b.at(k, j).add(h).cast("float32")));
          c.set([h, i, j], scaled.add(c.at(h, i, j)).max(0));
        },
      );
      const [m, k, n] = [18, 40, 21];
      const [left, right] = [smallIntegers(t, 2 * m * k), smallIntegers(t, k * n)];
      const a = tensorOf(
        t,
        "float16",
        left.map((value) => exactHalf("float16", value)),
        [2, m, k],
      );
      const c = tensorOf(t, "float32", Array(2 * m * n).fill(3), [2, m, n]);
      t.device.stream.launch(layer, [2, m, n], { a, b: tensorOf(t, "int8", right, [k, n]), c });
      const products = [0, 1].flatMap((h) =>
        productOf(
          [m, k, n],
          left.slice(h * m * k),
          right.map((value) => value + h),
        ),
      );
      equal(
        await numbersOf(c),
        products.map((value) => Math.max(value + 3, 0)),
      );
    },

    async "a padded convolution is right"(t) {
      const convolve = kernel(
        {
          x: input("float32", ["c", "h", "w"]),
          f: input("float32", ["o", "c", 3, 3]),
          y: output("float32", ["o", "h", "w"]),
        },
        ({ x, f, y }, [o, i, j]) => {
          const taps = sum(0, x.shape[0], (c) =>
            sum(0, 3, (u) => sum(0, 3, (v) => x.at(c, i.add(u).sub(1), j.add(v).sub(1)).mul(f.at(o, c, u, v)))),
          );
          y.set([o, i, j], taps);
        },
      );
      const [channels, outputs, height, width] = [5, 6, 7, 19];
      const [pixels, filters] = [smallIntegers(t, channels * height * width), smallIntegers(t, outputs * channels * 9)];
      const x = tensorOf(t, "float32", pixels, [channels, height, width]);
      const [f, y] = [
        tensorOf(t, "float32", filters, [outputs, channels, 3, 3]),
        zeros(t, "float32", [outputs, height, width]),
      ];
      t.device.stream.launch(convolve, y.shape, { x, f, y });
      const windows = sequence(channels * 9 * height * width, (at) => {
        const [tap, pixel] = [Math.floor(at / (height * width)), at % (height * width)];
        const [i, j] = [Math.floor(pixel / width) + (Math.floor(tap / 3) % 3) - 1, (pixel % width) + (tap % 3) - 1];
        const isInside = i >= 0 && i < height && j >= 0 && j < width;
        return isInside ? (pixels[(Math.floor(tap / 9) * height + i) * width + j] as number) : 0;
      });
      equal(await numbersOf(y), productOf([outputs, channels * 9, height * width], filters, windows));
    },

    async "sums over blocks are right for one row and for many, also where each block's sum is stored"(t) {
      const [rows, blocks, width] = [35, 3, 160];
      const weights = smallIntegers(t, rows * blocks * width);
      const w = tensorOf(t, "float32", weights, [rows, blocks, width]);
      for (const [tokens, storesParts] of [
        [1, false],
        [5, false],
        [1, true],
      ] as const) {
        const inBlocks = kernel(
          {
            x: input("float32", ["t", "b", width]),
            w: input("float32", ["r", "b", width]),
            y: output("float32", ["t", "r"]),
            parts: output("float32", ["r", "b"]),
          },
          ({ x, w, y, parts }, [i, r]) => {
            const all = sum(0, x.shape[1], (b) => {
              const part = sum(0, width, (k) => x.at(i, b, k).mul(w.at(r, b, k)));
              if (storesParts) parts.set([r, b], part);
              return part;
            });
            y.set([i, r], all);
          },
        );
        const values = smallIntegers(t, tokens * blocks * width);
        const [y, parts] = [zeros(t, "float32", [tokens, rows]), zeros(t, "float32", [rows, blocks])];
        const x = tensorOf(t, "float32", values, [tokens, blocks, width]);
        t.device.stream.launch(inBlocks, y.shape, { x, w, y, parts });
        const expected = productOf([tokens, blocks * width, rows], values, transposed(weights, rows));
        equal(await numbersOf(y), expected, `for ${tokens} rows, y`);
        if (!storesParts) continue;
        const stored = await numbersOf(parts);
        const totals = sequence(rows, (r) => total(stored.slice(r * blocks, (r + 1) * blocks)));
        equal(totals, expected, "the totals of the parts");
      }
    },

    async "sums of products of bytes are exact, at any length and offset"(t) {
      for (const dtype of ["int8", "uint8"] as const) {
        const dots = kernel(
          { a: input(dtype, ["m", "k"]), b: input(dtype, ["n", "k"]), c: output("int32", ["n", "m"]) },
          ({ a, b, c }, [j, i]) =>
            c.set(
              [j, i],
              sum(0, a.shape[1], (k) => a.at(i, k).mul(b.at(j, k))),
            ),
        );
        const bytes = (count: number) => sequence(count, () => t.random.integer(0, 255) - (dtype === "int8" ? 128 : 0));
        for (const [m, k, n] of [
          [9, 131, 1],
          [18, 64, 17],
        ] as const) {
          const [left, right] = [bytes(m * k), bytes(n * k)];
          const c = zeros(t, "int32", [n, m]);
          t.device.stream.launch(dots, [n, m], {
            a: tensorOf(t, dtype, left, [m, k]),
            b: tensorOf(t, dtype, right, [n, k]),
            c,
          });
          equal(await c.read(), productOf([n, k, m], right, transposed(left, m)), `for ${dtype} at ${m}×${k}×${n}, c`);
        }
      }
    },
  },
  ["kernels"],
);
