// The printer's defaults, compiled by gcc with its undefined-behaviour checks, against the interpreter.

import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { DTYPE_TRAITS } from "../../../src/base/dtype.ts";
import { interpret } from "../../../src/ir/interpreter/interpreter.ts";
import { breakIf, constant, input, kernel, loop, output, variable, when } from "../../../src/kernel.ts";
import { lowerLaunch } from "../host.ts";
import { runAsC } from "./plain-c.ts";

const lacksCompiler = spawnSync("gcc", ["--version"]).status !== 0 && process.env.CI !== "true";
if (lacksCompiler) console.warn("SKIPPED the tests that run printed C: put gcc on PATH");

const INTEGERS = [0n, 1n, -1n, 2n, -7n, 31n, 32n, 33n, 64n, 65n, 2n ** 31n - 1n, -(2n ** 31n), 2n ** 32n - 1n];
const LONGS = [...INTEGERS, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)];
const POWERS = [31, 32, 63, 64].flatMap((power) => [2 ** power, -(2 ** power), 2 ** power * (1 - 2 ** -24)]);
const FLOATS = [0, -0, 0.1, -0.5, 1.5, 2.5, -1, 1e-45, 3.4028234663852886e38, ...POWERS, Infinity, -Infinity, NaN];
const EDGES = {
  int32: Int32Array.from(INTEGERS, Number),
  uint32: Uint32Array.from(INTEGERS, Number),
  int64: BigInt64Array.from(LONGS),
  uint64: BigUint64Array.from(LONGS),
  float32: Float32Array.from(FLOATS),
  float64: Float64Array.from(FLOATS),
};
const TYPES = Object.keys(EDGES);
const COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"];

function expectSameAsInterpreter(traced, grid, args) {
  const { program, launch } = lowerLaunch(traced, grid, args);
  const results = runAsC(program, launch);
  interpret(program, launch);
  for (const [index, { dtype, name }] of program.arrays.entries()) {
    const elements = (bytes) => [...new DTYPE_TRAITS[dtype].HostArray(bytes.slice().buffer)];
    expect(elements(results[index]), name).toEqual(elements(launch.arrays[index]));
  }
}

/** Runs `compute` on every pair of the type's edge values, and compares each value that it gives. */
function expectSameOnEdges(type, compute) {
  const edges = EDGES[type];
  const parameters = { edges: input(type), ...Object.fromEntries(TYPES.map((name) => [name, output(name, 3)])) };
  const counts = Object.fromEntries(TYPES.map((name) => [name, 0]));
  const traced = kernel(parameters, (arrays, [i, j]) => {
    for (const value of compute(arrays.edges.at(i), arrays.edges.at(j))) {
      const stored = value.type === "bool" ? value.cast("int32") : value;
      arrays[stored.type].set([counts[stored.type]++, i, j], stored);
    }
  });
  const outputs = TYPES.map((name) => {
    const shape = [counts[name], edges.length, edges.length];
    return [name, { data: new DTYPE_TRAITS[name].HostArray(counts[name] * edges.length ** 2), shape }];
  });
  expectSameAsInterpreter(traced, [edges.length, edges.length], { edges, ...Object.fromEntries(outputs) });
}

describe.skipIf(lacksCompiler)("plain C (needs gcc)", { timeout: 60_000 }, () => {
  test.each(TYPES)("%s arithmetic, conversions and literals", (type) => {
    const isFloat = type.startsWith("float");
    const unary = isFloat ? ["floor", "ceil", "trunc", "round", "sqrt"] : ["not"];
    const binary = isFloat ? [] : ["min", "max", "and", "or", "xor", "shl", "shr"];
    const constants = [...EDGES[type]];
    expectSameOnEdges(type, (a, b) => [
      ...["neg", "abs", ...unary].map((op) => a[op]()),
      ...["add", "sub", "mul", "div", "rem", ...binary, ...COMPARISONS].map((op) => a[op](b)),
      ...(isFloat ? [] : ["div", "rem", "shl", "shr"]).flatMap((op) => constants.map((right) => a[op](right))),
      ...constants.map((value) => constant(type, value)),
      ...TYPES.map((to) => a.cast(to)),
      ...TYPES.filter((to) => to.endsWith(type.slice(-2))).map((to) => a.bitcast(to)),
    ]);
  });

  test("bools", () => {
    expectSameOnEdges("int32", (a, b) => {
      const [p, q] = [a.lt(b), a.gt(1)];
      return [...["and", "or", "xor", "eq", "ne"].map((op) => p[op](q)), p.and(q).not().or(p.xor(q))];
    });
  });

  test("a read that is used once stays ahead of a later write", () => {
    const swaps = kernel({ y: output("int32"), counts: output("int32") }, ({ y, counts }) => {
      const first = y.at(0).add(1);
      y.set(0, y.at(1));
      y.set(1, first);

      const [a, b] = [variable("int32", y.at(2)), variable("int32", y.at(3))];
      loop(0, a.get(), (turn) => {
        const old = a.get();
        a.set(b.get());
        when(turn.gt(0), () => b.set(b.get().add(5)));
        b.set(b.get().add(old));
        breakIf(turn.gt(8));
      });
      y.set(2, a.get());

      const before = counts.at(0).mul(2);
      counts.atomicAdd(0, 3);
      y.set(3, counts.atomicAdd(0, 4).add(before));
      y.set(4, counts.atomicAdd(y.at(0), 4));
    });
    expectSameAsInterpreter(swaps, [1], { y: Int32Array.of(10, 20, 3, 40, 50), counts: Int32Array.of(7) });
  });

  test("narrow elements widen and wrap", () => {
    const narrow = kernel({ x: input("int8"), y: output("uint16"), z: output("int8") }, ({ x, y, z }, [i]) => {
      y.set(i, x.at(i.sub(1)).mul(300));
      z.set(i, y.at(i).shr(3));
    });
    const x = Int8Array.of(-128, -1, 127, 5);
    expectSameAsInterpreter(narrow, [5], { x, y: new Uint16Array(4), z: new Int8Array(6) });
  });

  test("any text is a name", () => {
    const names = ["float", "in", "größe", "größé", "*/ #error\n", "", "1", "v0", "i0", "__proto__", "x".repeat(5000)];
    const parameters = Object.fromEntries([...names.map((name) => [name, "int32"]), ["main", output("int32")]]);
    const body = (given, [i]) =>
      given.main.set(
        i,
        names.reduce((sum, name) => sum.mul(3).add(given[name]), i),
      );
    const args = Object.fromEntries([...names.map((name, index) => [name, index]), ["main", new Int32Array(2)]]);
    expectSameAsInterpreter(kernel(parameters, body, { name: '"); abort(); //\\' }), [2], args);
  });
});
