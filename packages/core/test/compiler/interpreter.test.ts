import { expect, test } from "vitest";
import { evaluatorOf } from "../../src/ir/evaluate.ts";
import { input, kernel, output } from "../../src/kernel.ts";
import { interpret, lowerLaunch } from "../../src/plugin.ts";

const MIN = -(2 ** 31);

test.each([
  ["div", "int32", "int32", [MIN, -1], MIN],
  ["rem", "int32", "int32", [MIN, -1], 0],
  ["rem", "int64", "int64", [5n, 0n], 0n],
  ["mul", "uint32", "uint32", [2 ** 32 - 1, 2 ** 32 - 1], 1],
  ["shr", "uint32", "uint32", [2 ** 31, 33], 2 ** 30],
  ["shl", "int64", "int64", [1n, -1n], -(2n ** 63n)],
  ["round", "float32", "float32", [-0.5], -0],
  ["round", "float64", "float64", [2 ** 52 - 1.5], 2 ** 52 - 2],
  ["rem", "float32", "float32", [-4, 2], -0],
  ["pow", "float32", "float32", [1, Infinity], 1],
  ["cast", "float32", "int32", [-0.5], 0],
  ["cast", "float32", "uint64", [Infinity], 2n ** 64n - 1n],
  ["cast", "float64", "int64", [Number.NaN], 0n],
  ["cast", "int64", "float32", [2n ** 60n + 2n ** 36n + 1n], 2 ** 60 + 2 ** 37],
  ["cast", "int64", "float32", [-(2n ** 60n + 2n ** 36n + 1n)], -(2 ** 60 + 2 ** 37)],
  ["cast", "int64", "float32", [-(2n ** 60n + 2n ** 36n)], -(2 ** 60)],
  ["bitcast", "float64", "int64", [-0], -(2n ** 63n)],
])("%s from %s to %s of %o", (op, from, type, operands, expected) => {
  expect(evaluatorOf({ op, type, operands: [{ type: from }] })(...operands)).toBe(expected);
});

const copy = kernel({ x: input("int32"), y: output("int32") }, ({ x, y }, [i]) => y.set(i, x.at(i)));

test("an access that is outside although its guard is true throws", () => {
  const { program, launch } = lowerLaunch(copy, [2], { x: new Int32Array(3), y: new Int32Array(2) });
  expect(() => interpret(program, { ...launch, grid: [3] })).toThrow("element 2 of the 2 in y");
});

test("lowerLaunch names a missing argument, and one of the wrong rank", () => {
  const x = new Int32Array(2);
  expect(() => lowerLaunch(copy, [2], { x })).toThrow("the data of y");
  expect(() => lowerLaunch(copy, [2], { x, y: { data: x, shape: [1, 2] } })).toThrow(
    "the shape of y must be of rank 1",
  );
});
