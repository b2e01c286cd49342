import { input, kernel, output, when } from "@halyard/core/kernel";
import { lowerLaunch } from "@halyard/core/plugin";
import { expect, test } from "vitest";
import { chooseLaneCount } from "../src/kernels/interleave.ts";
import { printCuda } from "../src/kernels/print.ts";

const floats = () => new Float32Array(6);
const lower = (recorded, grid, args) => lowerLaunch(recorded, grid, args, { float16: true }).program;

const saxpy = lower(
  kernel(
    { a: "float32", x: input("float32"), y: output("float32") },
    ({ a, x, y }, [i]) => y.set(i, a.mul(x.at(i)).add(y.at(i))),
    { name: "saxpy" },
  ),
  [6],
  { a: 2, x: floats(), y: floats() },
);

const lowerTriangle = lower(
  kernel(
    { x: input("float32", 2), y: output("float16", 2) },
    ({ x, y }, [row, column]) => when(column.le(row), () => y.set([row, column], x.at(row, column))),
    { name: "lowerTriangle" },
  ),
  [2, 3],
  { x: { data: floats(), shape: [2, 3] }, y: { data: new Uint16Array(6), shape: [2, 3] } },
);

test.each([saxpy, lowerTriangle])("$name prints as readable CUDA C++", async (program) => {
  await expect(printCuda(program).source).toMatchFileSnapshot(`snapshots/${program.name}.cu`);
});

test("a thread runs as many points as it takes to have 32 bytes of loads in flight", () => {
  const copy = (dtype, data) => {
    const recorded = kernel({ x: input(dtype), y: output(dtype) }, ({ x, y }, [i]) => y.set(i, x.at(i)));
    return lower(recorded, [6], { x: data, y: data.slice() });
  };
  const programs = [copy("float32", floats()), copy("float64", new Float64Array(6)), saxpy, lowerTriangle];
  expect(programs.map(chooseLaneCount)).toEqual([8, 4, 4, 1]);
});

test("the largest grid needs no thread past 2^31", () => {
  const blocks = printCuda(saxpy).blocksFor(2 ** 31 - 1);
  expect(blocks).toBe(2 ** 21 - 1 + 4);
});
