// What the conformance kit cannot ask of every backend: which schedules cpu takes, and what they cost.

import { Tensor } from "@halyard/core";
import { input, kernel, maximum, output, parallel, scratch, sum } from "@halyard/core/kernel";
import { expect, test } from "vitest";
import { countSchedules } from "../../conformance/test/kernels/schedules.ts";
import { open } from "./devices.ts";

const matmul = kernel(
  { a: input("float32", ["m", "k"]), b: input("float32", ["k", "n"]), c: output("float32", ["m", "n"]) },
  ({ a, b, c }, [i, j]) =>
    c.set(
      [i, j],
      sum(0, a.shape[1], (k) => a.at(i, k).mul(b.at(k, j))),
    ),
);

const softmax = kernel(
  { x: input("float32", ["rows", "n"]), y: output("float32", ["rows", "n"]) },
  ({ x, y }, [row]) => {
    const top = maximum(0, x.shape[1], (j) => x.at(row, j));
    const weight = (j) => x.at(row, j).sub(top).exp();
    const total = sum(0, x.shape[1], weight);
    parallel(0, x.shape[1], (j) => y.set([row, j], weight(j).div(total)));
  },
);

function noise(device, shape) {
  const values = Float32Array.from({ length: shape[0] * shape[1] }, (_, at) => Math.sin(at));
  return Tensor.from(values, { device, shape });
}

test("the kit's random kernels reach every schedule", async () => {
  const counts = await countSchedules(await open(), ["Lanes across points", "Lanes along", "Tiled product", "Split:"]);
  expect(Math.min(...counts), `${counts}`).toBeGreaterThanOrEqual(3);
});

test("the number of threads changes no bit", async () => {
  const results = [];
  for (const threads of [1, 2, 5]) {
    const device = await open({ threads });
    const own = [];
    for (const [m, k, n] of [
      [300, 700, 200],
      [5, 40_000, 6],
    ]) {
      const c = Tensor.empty([m, n], { device });
      device.stream.launch(matmul, [m, n], { a: noise(device, [m, k]), b: noise(device, [k, n]), c });
      own.push(c);
    }
    for (const shape of [
      [600, 1000],
      [1, 300_000],
    ]) {
      const y = Tensor.empty(shape, { device });
      device.stream.launch(softmax, [shape[0]], { x: noise(device, shape), y });
      own.push(y);
    }
    results.push(Buffer.concat(await Promise.all(own.map(async (each) => Buffer.from((await each.read()).buffer)))));
  }
  expect(results.map((bytes) => bytes.equals(results[0]))).toEqual([true, true, true]);
});

test("a softmax computes each weight once", async () => {
  const device = await open();
  const x = noise(device, [8, 1024]);
  const { source } = await device.explain(softmax, [8], { x, y: x.clone() });
  // Its sum is written twice: for whole rounds of lanes, and for the rest.
  expect(source.match(/\bexp\b/g)).toHaveLength(2);
});

test("temporary memory does not grow with the grid, and counts in memoryLimit", async () => {
  const roomy = kernel({ y: output("int32") }, ({ y }, [i]) => {
    const own = scratch("int32", [256]);
    own.set(i.and(255), 1);
    y.atomicAdd(0, own.at(i.and(255)));
  });
  const device = await open();
  const y = Tensor.zeros([1], { device, dtype: "int32" });
  const reservedAfter = async (points) => {
    device.stream.launch(roomy, [points], { y });
    await device.synchronize();
    return device.memoryStats().reservedBytes;
  };
  expect(await reservedAfter(4096)).toBe(await reservedAfter(100_000));
  expect(await y.toArray()).toEqual([104_096]);

  const small = await open({ memoryLimit: 2 ** 16 });
  const launch = () => small.stream.launch(roomy, [4096], { y: Tensor.zeros([1], { device: small, dtype: "int32" }) });
  expect(launch).toThrow(expect.objectContaining({ code: "OUT_OF_MEMORY" }));
});

test("a grid whose last size grows from 1 to 8 compiles at most twice", async () => {
  const device = await open();
  const copy = kernel({ x: input("float32", 2), y: output("float32", 2) }, ({ x, y }, [i, j]) =>
    y.set([i, j], x.at(i, j)),
  );
  const sources = new Set();
  for (let size = 1; size <= 8; size++) {
    const x = noise(device, [64, size]);
    sources.add((await device.explain(copy, x.shape, { x, y: x.clone() })).source);
  }
  expect(sources.size).toBeLessThanOrEqual(2);
});

test("a launch with 4,200 scalars is refused at the call", async () => {
  const names = Array.from({ length: 4200 }, (_, at) => `s${at}`);
  const many = kernel({ y: output("int32"), ...Object.fromEntries(names.map((name) => [name, "int32"])) }, (args) =>
    args.y.set(
      0,
      names.map((name) => args[name]).reduce((a, b) => a.add(b)),
    ),
  );
  const device = await open();
  const args = {
    y: Tensor.zeros([1], { device, dtype: "int32" }),
    ...Object.fromEntries(names.map((name) => [name, 1])),
  };
  expect(() => device.stream.launch(many, [1], args)).toThrow(expect.objectContaining({ code: "LIMIT_EXCEEDED" }));
});
