import { Tensor } from "@halyard/core";
// Declared shapes, the loads that say what lies outside, atomics, and the layouts that a backend may take in wide steps.

import { HalyardError } from "@halyard/core";
import { input, inputImage, kernel, loop, output, variable, when } from "@halyard/core/kernel";
import { equal, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { numbersOf, sequence, smallIntegers, tensorOf, total, zeros } from "./evaluate.ts";

async function checkAtomics(t: CaseContext, type: "int32" | "uint32" | "float32"): Promise<void> {
  const gather = kernel({ x: input(type), y: output(type) }, ({ x, y }, [i]) => {
    y.atomicAdd(0, x.at(i));
    y.atomicMin(1, x.at(i));
    y.atomicMax(2, x.at(i));
    y.atomicMax(3, x.at(i));
    when(i.eq(5), () => y.set(4, y.atomicMin(5, 1)));
  });
  const values = smallIntegers(t, 500, 90).map((value) => (type === "uint32" ? value + 100 : value));
  const y = tensorOf(t, type, [0, 1000, 0, 1000, 0, 9]);
  try {
    t.device.stream.launch(gather, [500], { x: tensorOf(t, type, values), y });
  } catch (error) {
    if (error instanceof HalyardError && error.code === "UNSUPPORTED") t.skip(error.message);
    throw error;
  }
  equal(await y.read(), [total(values), Math.min(...values), Math.max(...values), 1000, 9, 1]);
}

export const accessCases = topic(
  "kernel accesses",
  {
    "a launch is refused where sizes of one name differ, a fixed size is another, or the grid's rank is"(t) {
      const copy = kernel(
        { x: input("int32", ["n", 2]), y: output("int32", ["n"]) },
        ({ x, y }, [i]) => y.set(i, x.at(i, 1)),
        { gridRank: 1 },
      );
      const launch = (shape: number[], grid: number[]) => () =>
        t.device.stream.launch(copy, grid, { x: zeros(t, "int32", shape), y: zeros(t, "int32", [5]) });
      throwsCode("INVALID_ARGUMENT", launch([4, 2], [5]), "x", "y", 4, 5);
      throwsCode("INVALID_ARGUMENT", launch([5, 3], [5]), "x", 2, 3);
      throwsCode("INVALID_ARGUMENT", launch([5, 2], [5, 1]), "grid");
    },

    async "a grid of five axes gives each point its indices"(t) {
      const number = kernel(
        { y: output("int32", 5) },
        ({ y }, index) =>
          y.set(
            index,
            index.reduce((digits, each) => digits.mul(10).add(each)),
          ),
        { gridRank: 5 },
      );
      const shape = [2, 3, 1, 4, 5];
      const y = zeros(t, "int32", shape);
      t.device.stream.launch(number, shape, { y });
      const expected = shape.reduce(
        (all, size) => all.flatMap((digits) => sequence(size, (at) => 10 * digits + at)),
        [0],
      );
      equal(await y.read(), expected);
    },

    async "atOr gives its fallback outside, and atClamped the nearest element"(t) {
      const around = kernel({ x: input("int32"), y: output("int32", 2) }, ({ x, y }, [i]) => {
        y.set([0, i], x.atOr(-1, i.sub(2)));
        y.set([1, i], x.atClamped(i.sub(2)));
      });
      const y = zeros(t, "int32", [2, 6]);
      t.device.stream.launch(around, [6], { x: tensorOf(t, "int32", [5, 6, 7]), y });
      equal(await y.read(), [-1, -1, 5, 6, 7, -1, 5, 5, 5, 6, 7, 7]);
      t.device.stream.launch(around, [6], { x: zeros(t, "int32", [0]), y });
      equal(await y.read(), [...Array(6).fill(-1), ...Array(6).fill(0)], "from an empty array, y");
    },

    async "an image's atOr and atClamped reach past each edge, on a checked device too"(t) {
      const around = kernel({ image: inputImage("rgba32float"), y: output("float32", 3) }, ({ image, y }, [i, j]) => {
        y.set([0, i, j], image.atOr(-1, i.sub(1), j.sub(1))[2] ?? 0);
        y.set([1, i, j], image.atClamped(i.sub(1), j.sub(1))[2] ?? 0);
      });
      for (const device of [t.device, await t.open({ checked: true })]) {
        using image = device.createImage({ width: 2, height: 1, format: "rgba32float" });
        using y = Tensor.zeros([2, 3, 4], { device });
        image.write(Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8));
        device.stream.launch(around, [3, 4], { image, y });
        const [outside, nearest] = [Array(4).fill(-1), [3, 3, 7, 7]];
        equal(await y.read(), [...outside, -1, 3, 7, -1, ...outside, ...nearest, ...nearest, ...nearest]);
      }
    },

    async "sample is bilinear between pixel centres, and clamps at the edges"(t) {
      const samples = kernel(
        { image: inputImage("r32float"), at: input("float32", 2), y: output("float32") },
        ({ image, at, y }, [i]) => y.set(i, image.sample(at.at(i, 0), at.at(i, 1))[0] ?? 0),
      );
      const image = t.own(t.device.createImage({ width: 2, height: 2, format: "r32float" }));
      image.write(Float32Array.of(0, 4, 16, 36));
      const at = tensorOf(t, "float32", [0.5, 0.5, 0.5, 0.75, 1, 1, -9, 9, 9, 1], [5, 2]);
      const y = zeros(t, "float32", [5]);
      t.device.stream.launch(samples, [5], { image, at, y });
      equal(await numbersOf(y), [0, 1, 14, 4, 26]);
    },

    async "a loop takes its step, up or down, and stops at the ends of int32"(t) {
      const steps = [3, -2, 2 ** 30];
      const count = kernel({ start: "int32", end: "int32", y: output("int32", 2) }, ({ start, end, y }) => {
        for (const [row, step] of steps.entries()) {
          const rounds = variable("int32", 0);
          const visit: Parameters<typeof loop>[2] = (index) => {
            rounds.set(rounds.get().add(1));
            y.set([row, 1], index);
          };
          loop(step > 0 ? start : end, step > 0 ? end : start, visit, { step });
          y.set([row, 0], rounds.get());
        }
      });
      for (const [start, end] of [
        [-4, 6],
        [2 ** 31 - 8, 2 ** 31 - 1],
        [3, 3],
      ] as const) {
        const y = zeros(t, "int32", [3, 2]);
        t.device.stream.launch(count, [1], { start, end, y });
        const expected = steps.flatMap((step) => {
          const rounds = Math.ceil((end - start) / Math.abs(step));
          return rounds === 0 ? [0, 0] : [rounds, (step > 0 ? start : end) + (rounds - 1) * step];
        });
        equal(await y.read(), expected, `between ${start} and ${end}, y`);
      }
    },

    "int32 atomics add, lower and raise, and give the value before": (t) => checkAtomics(t, "int32"),
    "uint32 atomics add, lower and raise, and give the value before": (t) => checkAtomics(t, "uint32"),
    "float32 atomics add, lower and raise, and give the value before": (t) => checkAtomics(t, "float32"),

    async "dense narrow stores leave their neighbours alone, at every offset"(t) {
      const narrow = kernel({ x: input("int16"), y: output("uint8") }, ({ x, y }, [i]) => y.set(i, x.at(i).add(1)));
      const values = smallIntegers(t, 120, 30_000);
      const x = tensorOf(t, "int16", values);
      for (const [from, to] of [
        [0, 0],
        [8, 16],
        [1, 4],
        [0, 3],
      ] as const) {
        const all = tensorOf(t, "uint8", Array(130).fill(7));
        t.device.stream.launch(narrow, [101], { x: x.slice(0, from, from + 101), y: all.slice(0, to, to + 101) });
        const expected = sequence(130, (at) =>
          at >= to && at < to + 101 ? ((values[at - to + from] as number) + 1) & 255 : 7,
        );
        equal(await all.read(), expected, `from element ${from} to element ${to}, the bytes`);
      }
    },

    async "a transpose that is larger than a tile is right"(t) {
      const transpose = kernel({ x: input("int32", 2), y: output("int32", 2) }, ({ x, y }, [i, j]) =>
        y.set([i, j], x.at(j, i).add(i)),
      );
      const y = zeros(t, "int32", [70, 45]);
      t.device.stream.launch(transpose, y.shape, {
        x: tensorOf(
          t,
          "int32",
          sequence(45 * 70, (at) => at),
          [45, 70],
        ),
        y,
      });
      equal(
        await y.read(),
        sequence(70 * 45, (at) => (at % 45) * 70 + 2 * Math.floor(at / 45)),
      );
    },
  },
  ["kernels"],
);
