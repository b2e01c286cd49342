import { Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { equal, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { sequence, tensorOf, zeros } from "./evaluate.ts";

const counting = (length: number) => sequence(length, (index) => index + 1);

const addOne = kernel({ x: input("int32"), y: output("int32") }, ({ x, y }, [i]) => y.set(i, x.at(i).add(1)));
const copyMatrix = kernel({ x: input("int32", 2), y: output("int32", 2) }, ({ x, y }, [row, column]) => {
  y.set([row, column], x.at(row, column));
});

const WILD = [-1, 0, 4, 5, 2, -(2 ** 31), 2 ** 31 - 1, 2 ** 30, 2 ** 30 + 1];

export const arrayCases = topic(
  "kernel arrays",
  {
    async "a load outside gives 0, and a store outside is dropped"(t) {
      for (const dtype of ["uint8", "int16", "int32"] as const) {
        const swap = kernel({ at: input("int32"), x: output(dtype), old: output("int32") }, ({ at, x, old }, [i]) => {
          old.set(i, x.at(at.at(i)));
          x.set(at.at(i), 99);
        });
        const whole = tensorOf(t, dtype, counting(11));
        const old = tensorOf(t, "int32", WILD);
        t.device.stream.launch(swap, [WILD.length], { at: tensorOf(t, "int32", WILD), x: whole.slice(0, 3, 8), old });
        equal(await old.read(), [0, 4, 8, 0, 6, 0, 0, 0, 0], `what was loaded from ${dtype}`);
        equal(await whole.read(), [1, 2, 3, 99, 5, 99, 7, 99, 9, 10, 11], `the ${dtype} array and its neighbours`);
      }
    },

    async "each dimension is checked, also where the offset would be inside"(t) {
      const shift = kernel({ x: input("int32", 2), y: output("int32", 2) }, ({ x, y }, [row, column]) => {
        y.set([row, column.add(1)], x.at(row, column.sub(1)).add(100));
      });
      const y = zeros(t, "int32", [2, 5]);
      t.device.stream.launch(shift, [3, 6], { x: tensorOf(t, "int32", counting(10), [2, 5]), y });
      equal(await y.read(), [0, 100, 101, 102, 103, 0, 100, 106, 107, 108]);
    },

    async "one kernel serves grids smaller and larger than its arrays, and empty arrays"(t) {
      for (const [grid, length] of [
        [9, 9],
        [9, 5],
        [5, 9],
        [9, 0],
        [20, 9],
        [9, 9],
      ] as const) {
        const y = tensorOf(t, "int32", Array(9).fill(-1));
        t.device.stream.launch(addOne, [grid], { x: tensorOf(t, "int32", counting(length)), y });
        const expected = sequence(9, (i) => (i >= grid ? -1 : i < length ? i + 2 : 1));
        equal(await y.read(), expected, `with ${grid} points and ${length} elements, y`);
      }
    },

    async "arguments may be transposed, stepped and broadcast"(t) {
      const x = tensorOf(t, "int32", counting(35), [5, 7]);
      const views: [Tensor<"int32">, (row: number, column: number) => number][] = [
        [x.permute([1, 0]), (row, column) => column * 7 + row + 1],
        [x.slice(0, 1, 5, 2).slice(1, 0, 7, 3), (row, column) => 8 + row * 14 + column * 3],
        [x.slice(0, 2, 3).broadcastTo([6, 7]), (_, column) => 15 + column],
        [x.slice(1, 2, 3).broadcastTo([5, 9]), (row) => 3 + row * 7],
      ];
      for (const [view, elementAt] of views) {
        const [rows, columns] = view.shape as [number, number];
        const y = zeros(t, "int32", [columns, rows]);
        t.device.stream.launch(copyMatrix, [rows, columns], { x: view, y: y.permute([1, 0]) });
        const expected = sequence(y.size, (index) => elementAt(index % rows, Math.floor(index / rows)));
        equal(await y.read(), expected, `the copy from strides ${view.strides}`);
      }
    },

    async "rank 1 takes a buffer, or a contiguous tensor flat"(t) {
      const y = zeros(t, "int32", [2, 3]);
      t.device.stream.launch(addOne, [6], { x: t.buffer(Int32Array.from(counting(6))), y });
      equal(await y.read(), [2, 3, 4, 5, 6, 7]);
    },

    async "arrays of rank 0 and rank 8 are indexed, and know their shapes"(t) {
      const pick = kernel({ x: input("int32", 8), y: output("int32", 0) }, ({ x, y }) => {
        const last = x.at(...x.shape.map((size) => size.sub(1)));
        y.set(
          [],
          y
            .at()
            .add(last)
            .add(x.at(0, 0, 1, 0, 0, 0, 0, 1)),
        );
      });
      const y = tensorOf(t, "int32", [1000], []);
      t.device.stream.launch(pick, [1], { x: tensorOf(t, "int32", counting(48), [2, 1, 3, 1, 2, 1, 2, 2]), y });
      equal(await y.read(), [1000 + 48 + 10]);
    },

    async "a load happens where at() is called"(t) {
      const rotate = kernel({ x: input("int32"), y: output("int32"), z: output("int32") }, ({ x, y, z }, [i]) => {
        const before = x.at(i);
        y.set(i, before.mul(10));
        z.set(i, before.add(x.at(i)));
      });
      const [both, z] = [tensorOf(t, "int32", counting(6)), zeros(t, "int32", [6])];
      t.device.stream.launch(rotate, [6], { x: both, y: both, z });
      equal(await z.read(), [11, 22, 33, 44, 55, 66]);
    },

    async "neighbouring points each store one narrow element, and none is lost"(t) {
      for (const dtype of ["uint8", "uint16"] as const) {
        const number = kernel({ y: output(dtype) }, ({ y }, [i]) => y.set(i, i.rem(251).add(1)));
        for (const step of [1, 3]) {
          const y = zeros(t, dtype, [30_003]);
          t.device.stream.launch(number, [30_003], { y: y.slice(0, 1, 30_002, step) });
          const expected = sequence(y.size, (at) =>
            at % 30_002 && (at - 1) % step === 0 ? (((at - 1) / step) % 251) + 1 : 0,
          );
          equal(await y.read(), expected, `${dtype} in steps of ${step}`);
        }
      }
    },

    async "atomicAdd loses nothing, wraps, and gives each point another value"(t) {
      for (const dtype of ["int32", "uint32"] as const) {
        const draw = kernel({ next: output(dtype), seen: output("int32") }, ({ next, seen }, [i]) => {
          seen.atomicAdd(next.atomicAdd(0, 1).cast("int32"), 1);
          next.atomicAdd(i.rem(4).add(1), 2 ** 31 - 1);
        });
        const [next, seen] = [zeros(t, dtype, [3]), zeros(t, "int32", [200_000])];
        t.device.stream.launch(draw, [200_000], { next, seen });
        equal(Int32Array.from(await next.read()), [200_000, -50_000, -50_000], `the ${dtype} counters`);
        equal(await seen.read(), Array(200_000).fill(1), "how often each ticket was drawn");
      }
    },

    async "arguments in one allocation may be the same view, or disjoint"(t) {
      const whole = tensorOf(t, "int32", counting(6));
      t.device.stream.launch(addOne, [6], { x: whole, y: whole });
      t.device.stream.launch(addOne, [3], { x: whole.slice(0, 0, 3), y: whole.slice(0, 3, 6) });
      equal(await whole.read(), [2, 3, 4, 3, 4, 5]);
    },

    async "disjoint byte arrays may share a word"(t) {
      const spread = kernel({ x: input("uint8"), y: output("uint8"), z: output("uint8") }, ({ x, y, z }, [i]) => {
        y.set(i, x.at(i).add(10));
        z.set(i, x.at(i).add(20));
      });
      const whole = tensorOf(t, "uint8", counting(10));
      const [x, y, z] = [whole.slice(0, 3, 6), whole.slice(0, 0, 3), whole.slice(0, 6, 9)];
      t.device.stream.launch(spread, [3], { x, y, z });
      equal(await whole.read(), [14, 15, 16, 4, 5, 6, 24, 25, 26, 10]);
    },

    async "inputs may overlap in any way"(t) {
      const add = kernel({ a: input("int32"), b: input("int32"), y: output("int32") }, ({ a, b, y }, [i]) => {
        y.set(i, a.at(i).add(b.at(i)));
      });
      const [x, y] = [tensorOf(t, "int32", counting(4)), zeros(t, "int32", [3])];
      t.device.stream.launch(add, [3], { a: x.slice(0, 0, 3), b: x.slice(0, 1, 4), y });
      equal(await y.read(), [3, 5, 7]);
    },

    async "an output that overlaps another argument, or repeats elements, is refused"(t) {
      const { stream } = t.device;
      const x = tensorOf(t, "int32", counting(4));
      const square = x.reshape([2, 2]);
      const other = zeros(t, "int32", [2, 2]);
      throwsCode("INVALID_ARGUMENT", () => stream.launch(addOne, [3], { x: x.slice(0, 0, 3), y: x.slice(0, 1, 4) }));
      throwsCode("INVALID_ARGUMENT", () => stream.launch(copyMatrix, [2, 2], { x: square, y: square.permute([1, 0]) }));
      for (const strides of [
        [0, 1],
        [1, 1],
      ]) {
        const y = Tensor.fromBuffer(x.buffer, { dtype: "int32", shape: [2, 2], strides });
        throwsCode("INVALID_ARGUMENT", () => stream.launch(copyMatrix, [2, 2], { x: other, y }));
      }
      equal(await x.read(), counting(4));
    },
  },
  ["kernels"],
);
