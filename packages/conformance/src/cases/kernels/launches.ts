import type { Tensor } from "@halyard/core";
import { input, kernel, output, select, type ValueType } from "@halyard/core/kernel";
import { check, equal, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import type { Element } from "./elements.ts";
import { sequence, tensorOf, zeros } from "./evaluate.ts";

/** Adds each point's row-major number, counting from 1, to its own element. */
const numberPoints = kernel({ y: output("int32", 3) }, ({ y }, [a, b, c]) => {
  const [, rows, columns] = y.shape;
  y.set([a, b, c], y.at(a, b, c).add(a.mul(rows).add(b).mul(columns).add(c).add(1)));
});

async function checkEachPointRunsOnce(t: CaseContext, grid: readonly number[]): Promise<void> {
  const [first = 1, second = 1, third = 1] = grid;
  const y = zeros(t, "int32", [first, second, third]);
  t.device.stream.launch(numberPoints, grid, { y });
  const wrong = (await y.read()).findIndex((element, index) => element !== index + 1);
  check(wrong < 0, `point ${wrong} of the grid [${grid}] ran once`);
}

/** For each type, values that it holds and values that it does not. */
const SCALARS: Record<ValueType, [held: Element[], refused: unknown[]]> = {
  bool: [
    [1, 0],
    [2, "true"],
  ],
  int32: [
    [-(2 ** 31), 2 ** 31 - 1, 16777217],
    [2 ** 31, 0.5, Number.NaN, "1", undefined],
  ],
  uint32: [
    [2 ** 32 - 1, 0],
    [-1, 2 ** 32],
  ],
  float32: [
    [Math.fround(0.1), -(2 ** 127)],
    [1e39, null],
  ],
  int64: [
    [-(2n ** 63n), 2n ** 53n + 1n],
    [2n ** 63n, 0.5],
  ],
  uint64: [[2n ** 64n - 1n], [-1n]],
  float64: [[0.1, 1e300], ["0.1"]],
};

function sumOfArrays(t: CaseContext, count: number): { launch(): void; y: Tensor<"int32"> } {
  const names = sequence(count - 1, (index) => `x${index}`);
  const parameters = Object.fromEntries([...names, "y"].map((name) => [name, output("int32")]));
  const sum = kernel(parameters, (arrays, [i]) => {
    const total = names.reduce((partial, name) => partial.add(arrays[name]?.at(i) ?? 0), i);
    arrays.y?.set(i, total);
  });
  const y = zeros(t, "int32", [1]);
  const args = Object.fromEntries(names.map((name, index) => [name, tensorOf(t, "int32", [index + 1])]));
  return { launch: () => t.device.stream.launch(sum, [1], { ...args, y }), y };
}

export const launchCases = topic(
  "kernel launches",
  {
    async "each point of an awkward grid runs once, and indices past its rank are 0"(t) {
      const grids = [
        [1],
        [3],
        [255],
        [257],
        [1025],
        [1, 1],
        [7, 5],
        [3, 130],
        [130, 3],
        [1, 1, 1],
        [3, 5, 7],
        [9, 2, 67],
      ];
      for (const grid of grids) await checkEachPointRunsOnce(t, grid);
    },

    async "any side of a grid may be past 65,535"(t) {
      for (const grid of [
        [70_001, 2],
        [2, 70_001],
        [70_001, 1, 2],
        [1, 70_001, 2],
        [2, 1, 70_001],
      ]) {
        await checkEachPointRunsOnce(t, grid);
      }
    },

    "65,535 × 256 + 1 points each run once": (t) => checkEachPointRunsOnce(t, [65_535 * 256 + 1]),

    async "a kernel over 33,792,000 float32 values is right, or LIMIT_EXCEEDED"(t) {
      const count = 33_792_000;
      const mark = kernel({ y: output("float32") }, ({ y }, [i]) => y.set(i, i.and(0xffff).add(1).cast("float32")));
      const { maxBufferBytes, maxKernelArgumentBytes } = t.device.info.limits;
      const run = () => {
        const y = t.buffer(4 * count);
        t.device.stream.launch(mark, [count], { y });
        return y;
      };
      if (4 * count > maxBufferBytes) return void throwsCode("LIMIT_EXCEEDED", run, maxBufferBytes);
      if (4 * count > maxKernelArgumentBytes) return void throwsCode("LIMIT_EXCEEDED", run, maxKernelArgumentBytes);
      const result = new Float32Array(count);
      await t.device.stream.read(run(), result);
      const wrong = result.findIndex((element, index) => element !== (index & 0xffff) + 1);
      check(wrong < 0, `element ${wrong} was written`);
    },

    async "an empty grid does nothing, and one of 2^31 points is refused"(t) {
      const y = zeros(t, "int32", [2, 1, 1]);
      t.device.stream.launch(numberPoints, [2, 0], { y });
      t.device.stream.launch(numberPoints, [2, 1], { y: zeros(t, "int32", [2, 0, 1]) });
      throwsCode("LIMIT_EXCEEDED", () => t.device.stream.launch(numberPoints, [2 ** 16, 2 ** 15], { y }));
      equal(await y.read(), [0, 0]);
    },

    async "a kernel takes maxKernelArrays arrays, and not one more"(t) {
      const { maxKernelArrays } = t.device.info.limits;
      const { launch, y } = sumOfArrays(t, maxKernelArrays);
      launch();
      equal(await y.read(), [(maxKernelArrays * (maxKernelArrays - 1)) / 2]);
      throwsCode("LIMIT_EXCEEDED", sumOfArrays(t, maxKernelArrays + 1).launch, maxKernelArrays);
    },

    async "parameters may go unused, and they and the kernel may have any name"(t) {
      const strange = 'a b*/"\n#';
      const parameters = {
        in: input("int32"),
        unused: output("float32"),
        idle: "float32",
        fn: "int32",
        größe: "int32",
        gr__e: "int32",
        [strange]: "int32",
        float: output("int32"),
      } as const;
      const named = kernel(
        parameters,
        (p, [i]) => p.float.set(i, p.in.at(i).add(p.fn).add(p.größe).add(p.gr__e).add(p[strange])),
        { name: `void ${strange}` },
      );
      const [float, unused] = [zeros(t, "int32", [2]), tensorOf(t, "float32", [7])];
      const scalars = { idle: 0, fn: 10, größe: 100, gr__e: 1000, [strange]: 10_000 };
      t.device.stream.launch(named, [2], { ...scalars, in: tensorOf(t, "int32", [1, 2]), unused, float });
      equal(await float.read(), [11_111, 11_112]);
      equal(await unused.read(), [7]);
    },

    async "a kernel that writes nothing runs"(t) {
      const y = tensorOf(t, "int32", [7]);
      const idle = kernel({ y: output("int32") }, ({ y }, [i]) => void y.at(i));
      await t.device.prepare(idle);
      t.device.stream.launch(idle, [1], { y });
      equal(await y.read(), [7]);
    },

    async "a scalar arrives exactly, and one that its type cannot hold is refused"(t) {
      for (const type of Object.keys(SCALARS) as ValueType[]) {
        if (!t.device.info.kernelDTypes.includes(type)) continue;
        const [held, refused] = SCALARS[type];
        // The bool before it shows a mistake in alignment.
        const put = kernel({ first: "bool", value: type, at: "int32", y: output(type) }, ({ first, value, at, y }) => {
          y.set(select(first, at, -1), value);
        });
        const y = zeros(t, type, [held.length]);
        const launch = (value: unknown, at = 0) =>
          t.device.stream.launch(put, [1], { first: true, value: value as Element, at, y });
        held.forEach(launch);
        for (const value of refused) throwsCode("INVALID_ARGUMENT", () => launch(value), "value");
        equal(await y.read(), held, `the ${type} scalars`);
      }
    },
  },
  ["kernels"],
);
