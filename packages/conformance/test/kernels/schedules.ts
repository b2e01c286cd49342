import { Tensor } from "@halyard/core";
import { input, kernel, maximum, output, parallel, scan, sum } from "@halyard/core/kernel";
import { traceKernel } from "../../src/cases/kernels/random/oracle.ts";
import { randomRangeKernel } from "../../src/cases/kernels/random/ranges.ts";

/** For each of the phrases, how many of the first random kernels with ranges have it in their schedule on a device. */
export async function countSchedules(device, phrases, kernels = 20) {
  const schedules = [];
  for (let seed = 0; seed < kernels; seed++) {
    const random = randomRangeKernel(seed);
    const args = Object.entries(random.arrays).map(([name, { dtype, data, shape, strides }]) => [
      name,
      Tensor.fromBuffer(device.allocate(data.byteLength), { dtype, shape, strides }),
    ]);
    schedules.push((await device.explain(traceKernel(random), random.grid, Object.fromEntries(args))).schedule);
  }
  return phrases.map((phrase) => schedules.filter((schedule) => schedule.includes(phrase)).length);
}

const floats = (...shape) => ({ data: new Float32Array(shape.reduce((count, size) => count * size)), shape });
const named = (name, parameters, body, grid, args) => ({
  name,
  kernel: kernel(parameters, body, { name }),
  grid,
  args,
});
const MATRICES = { x: input("float32", ["m", "n"]), y: output("float32", ["m", "n"]) };

function cast(from, to, source, destination) {
  const parameters = { x: input(from, ["n"]), y: output(to, ["n"]) };
  const body = ({ x, y }, [i]) => y.set(i, x.at(i).cast(to === "uint8" ? "int32" : "float32"));
  return named(`cast_${to}`, parameters, body, [source.length], { x: source, y: destination });
}

function product(name, m, k, n) {
  const parameters = {
    a: input("float32", ["m", "k"]),
    b: input("float32", ["k", "n"]),
    c: output("float32", ["m", "n"]),
  };
  const body = ({ a, b, c }, [i, j]) =>
    c.set(
      [i, j],
      sum(0, a.shape[1], (step) => a.at(i, step).mul(b.at(step, j))),
    );
  return named(name, parameters, body, [m, n], { a: floats(m, k), b: floats(k, n), c: floats(m, n) });
}

/** A launch for each kind of code that core writes for a GPU, with arguments for `lowerLaunch`. */
export const GPU_LAUNCHES = [
  named(
    "saxpy",
    { a: "float32", x: input("float32"), y: output("float32") },
    ({ a, x, y }, [i]) => y.set(i, a.mul(x.at(i)).add(y.at(i))),
    [70],
    { a: 2, x: floats(70), y: floats(70) },
  ),
  cast("float32", "float16", new Float32Array(70), new Uint16Array(70)),
  cast("float32", "uint8", new Float32Array(70), new Uint8Array(70)),
  named(
    "transpose",
    { x: input("float32", 2), y: output("float32", 2) },
    ({ x, y }, [i, j]) => y.set([i, j], x.at(j, i)),
    [40, 35],
    {
      x: floats(35, 40),
      y: floats(40, 35),
    },
  ),
  named(
    "softmax",
    MATRICES,
    ({ x, y }, [row]) => {
      const top = maximum(0, x.shape[1], (j) => x.at(row, j));
      const total = sum(0, x.shape[1], (j) => x.at(row, j).sub(top).exp());
      parallel(0, x.shape[1], (j) => y.set([row, j], x.at(row, j).sub(top).exp().div(total)));
    },
    [2],
    { x: floats(2, 150), y: floats(2, 150) },
  ),
  named(
    "prefixes",
    MATRICES,
    ({ x, y }, [row]) =>
      void scan(
        0,
        x.shape[1],
        (j) => x.at(row, j),
        (j, soFar) => y.set([row, j], soFar),
      ),
    [2],
    { x: floats(2, 150), y: floats(2, 150) },
  ),
  named(
    "dots",
    { w: input("int8", ["m", "n"]), x: input("int8", ["n"]), y: output("int32", ["m"]) },
    ({ w, x, y }, [row]) =>
      y.set(
        row,
        sum(0, x.shape[0], (j) => w.at(row, j).mul(x.at(j))),
      ),
    [2],
    { w: { data: new Int8Array(512), shape: [2, 256] }, x: new Int8Array(256), y: new Int32Array(2) },
  ),
  product("product", 20, 36, 24),
];

/** Large enough for the largest tile. */
export const largeProduct = () => product("large_product", 2048, 64, 2048);
