import { input, kernel, loop, output } from "@halyard/core/kernel";
import { lowerLaunch } from "@halyard/core/plugin";
import { finish } from "@halyard/vectoriser";
import { expect, test } from "vitest";
import { compileKernel } from "../../src/compiler/compile.ts";
import { expectAgreement, KERNEL_FEATURES, patterned, run } from "./harness.ts";

const GRIDS = [
  [1, 1, 1],
  [3, 5, 7],
  [2, 300, 3],
  [300, 2, 3],
  [70, 1, 1],
  [1, 1, 300],
  [2, 70, 70],
  [67, 3, 133],
];

test.each(GRIDS)("each point of [%i, %i, %i] runs once, whichever axis the input is dense along", (...grid) => {
  for (const order of [
    [0, 1, 2],
    [0, 2, 1],
    [2, 1, 0],
  ]) {
    const add = kernel({ x: input("int32", 3), y: output("int32", 3) }, ({ x, y }, point) => {
      y.set(point, y.at(...point).add(x.at(...order.map((axis) => point[axis]))));
    });
    expectAgreement(add, grid, {
      x: patterned(
        "int32",
        order.map((axis) => grid[axis]),
      ),
      y: patterned("int32", grid, 5),
    });
  }
});

test.each([[2 ** 31 - 1], [1, 2 ** 31 - 1], [2 ** 31 - 1, 1], [2 ** 31 - 1, 1, 1]].map((grid) => [grid]))(
  "the last units of the grid %j reach its last point",
  (grid) => {
    const mark = kernel({ y: output("int32") }, ({ y }, point) => {
      y.atomicAdd(
        point[0]
          .add(point[1])
          .add(point[2])
          .sub(2 ** 31 - 3),
        1,
      );
    });
    const { program, launch } = lowerLaunch(mark, grid, { y: new Int32Array(4) }, KERNEL_FEATURES);
    const compiled = finish(compileKernel(program, { shared: false }));
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 1 });
    const { units } = compiled.writeArguments(new DataView(memory.buffer), 0, {
      ...launch,
      addresses: [1024],
      byteLengths: [16],
    });
    expect(units).toBeLessThan(2 ** 31);
    new WebAssembly.Instance(new WebAssembly.Module(compiled.bytes), { env: { memory } }).exports.run(
      0,
      units - 1000,
      units,
    );
    expect([...new Int32Array(memory.buffer, 1024, 4)]).toEqual([1, 1, 0, 0]);
  },
);

test("the cost grows with the grid and with a loop's bound, and is infinite where that is unknown", () => {
  const costOf = (endOf, points, count) => {
    const repeat = kernel({ count: "int32", y: output("int32") }, ({ count, y }, [i]) =>
      loop(0, endOf(count, y), (k) => y.set(i, k)),
    );
    return run(repeat, [points], { count, y: new Int32Array(points) }).cost;
  };
  const base = costOf((count) => count, 64, 100);
  expect(costOf((count) => count, 640, 100) / base).toBeCloseTo(10);
  expect(costOf((count) => count, 64, 1000) / base).toBeCloseTo(10, 0);
  expect(costOf((_, y) => y.at(-1), 64, 0)).toBe(Infinity);
});
