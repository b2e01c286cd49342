// `print`, and the checks of a checked device. Core adds both to the IR, so they use only what every backend has.

import { type Device, Tensor } from "@halyard/core";
import { constant, input, kernel, output, parallel, print, scan, scratch, sum, when } from "@halyard/core/kernel";
import { check, equal, rejectsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";

async function openPrinting(t: CaseContext, checked = false): Promise<{ device: Device; lines: string[] }> {
  const lines: string[] = [];
  return { device: await t.open({ checked, onPrint: (line) => lines.push(line) }), lines };
}

const counting = (device: Device, shape: readonly number[]) =>
  Tensor.from(
    Int32Array.from({ length: shape.reduce((size, each) => size * each) }, (_, index) => index),
    { device, shape },
  );

const FLAT = { x: input("int32"), y: output("int32") };

const announce = kernel({ n: "int32" }, ({ n }, [i]) => print("launch", n, "point", i), { name: "announce" });

export const diagnosticCases = topic(
  "diagnostics",
  {
    async "print gives each type as it is, from the points that reach it"(t) {
      const { device, lines } = await openPrinting(t);
      const show = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }, [i]) => {
        y.set(i, x.at(i));
        when(i.gt(0), () => print("%s {0}", i.neg(), x.at(i), i.eq(2), constant("uint32", 2 ** 32 - 1)));
      });
      const [x, y] = [Tensor.from([9, 0.1, -0, Number.NaN], { device }), Tensor.empty([4], { device })];
      device.stream.launch(show, [4], { x, y });
      equal(await y.read(), await x.read());
      const expected = ["-1 0.1 false", "-2 -0 true", "-3 NaN false"].map((values) => `%s {0} ${values} 4294967295`);
      equal(lines.sort(), expected, "the lines");
    },

    "print gives 64-bit values whole": {
      needs: ["kernels:int64", "kernels:float64"],
      async run(t) {
        const { device, lines } = await openPrinting(t);
        const show = kernel({ a: "int64", b: "float64" }, ({ a, b }) => print(a, a.bitcast("uint64"), b));
        device.stream.launch(show, [1], { a: -(2n ** 53n) - 1n, b: 0.1 + 0.2 });
        await device.synchronize();
        equal(lines, ["-9007199254740993 18437736874454810623 0.30000000000000004"], "the lines");
      },
    },

    async "a launch prints 1,000 lines and then a count, in program order across streams and replays"(t) {
      const { device, lines } = await openPrinting(t);
      const { stream } = device;
      const graph = stream.capture(() => stream.launch(announce, [1], { n: 2 }));
      const slow = device.createStream();
      const release = t.hold(slow);
      slow.launch(announce, [1500], { n: 1 });
      stream.replay(graph);
      stream.replay(graph);
      await stream.synchronize();
      release();
      await device.synchronize();
      equal(new Set(lines.slice(0, 1000).filter((line) => /^launch 1 point \d+$/.test(line))).size, 1000, "the count");
      equal(lines.slice(1000), ["… and 500 more from announce", "launch 2 point 0", "launch 2 point 0"], "the rest");
    },

    async "print happens once outside a range, and once for each step inside"(t) {
      const { device, lines } = await openPrinting(t, true);
      const total = kernel(FLAT, ({ x, y }) => {
        const result = sum(0, x.shape[0], (j) => {
          when(j.rem(100).eq(0), () => print("step", j));
          return x.at(j);
        });
        print("total", result);
        y.set(0, result);
      });
      device.stream.launch(total, [1], { x: counting(device, [300]), y: counting(device, [1]) });
      await device.synchronize();
      equal(lines.sort(), ["step 0", "step 100", "step 200", "total 44850"], "the lines");
    },

    async "a checked device fails a load that is outside, names it, and marks the outputs"(t) {
      const device = await t.open({ checked: true });
      const next = kernel(FLAT, ({ x, y }, [i]) => y.set(i, x.at(i.add(1))), { name: "next" });
      const [x, y] = [counting(device, [100]), counting(device, [100])];
      const graph = device.stream.capture(() => device.stream.launch(next, [100], { x, y }));
      for (const issue of [() => device.stream.launch(next, [100], { x, y }), () => device.stream.replay(graph)]) {
        issue();
        await rejectsCode("EXECUTION_FAILED", y.read({ stream: device.createStream() }), "next");
        await rejectsCode("EXECUTION_FAILED", device.stream.synchronize(), "point [99]", "x[100]", "shape [100]");
        device.stream.launch(next, [100], { x: counting(device, [101]), y });
        equal((await y.read()).slice(-2), [99, 100]);
      }
    },

    async "a checked device fails a swapped grid, and takes atOr and atClamped as meant"(t) {
      const device = await t.open({ checked: true });
      const shift = kernel({ x: input("int32", 2), y: output("int32", 2) }, ({ x, y }, [row, column]) =>
        y.set([row, column], x.atOr(50, row, column.add(1)).add(x.atClamped(row.sub(1), 0))),
      );
      const [x, y] = [counting(device, [2, 3]), counting(device, [2, 3])];
      device.stream.launch(shift, [2, 3], { x, y });
      equal(await y.read(), [1, 2, 50, 4, 5, 50]);
      device.stream.launch(shift, [3, 2], { x, y });
      await rejectsCode("EXECUTION_FAILED", device.synchronize(), "grid [3, 2] stores to y[2, ", "shape [2, 3]");
    },

    async "a checked device looks inside ranges, at scratch, and at indices that depend on its own stores"(t) {
      const device = await t.open({ checked: true });
      const wrong = {
        "loads x[40]": kernel(FLAT, ({ x, y }, [i]) =>
          y.set(
            i,
            sum(0, 3, () => sum(0, 41, (j) => x.at(j))),
          ),
        ),
        "loads x[-1]": kernel(FLAT, ({ x, y }, [i]) =>
          y.set(
            i,
            scan(
              0,
              40,
              (j) => x.at(j.sub(1)),
              () => {},
            ),
          ),
        ),
        "stores to scratch[4], which is outside the shape [4]": kernel(FLAT, ({ x, y }, [i]) => {
          const own = scratch("int32", [4]);
          parallel(0, 5, (j) => own.set(j, x.at(j)));
          y.set(i, own.at(0));
        }),
        "updates y[4]": kernel(FLAT, ({ y }) => void y.atomicAdd(y.atomicAdd(0, 1).add(1), 1)),
      };
      for (const [message, each] of Object.entries(wrong)) {
        device.stream.launch(each, [4], { x: counting(device, [40]), y: counting(device, [4]) });
        await rejectsCode("EXECUTION_FAILED", device.synchronize(), message);
      }
    },

    async "a checked device fails a load of what another point stores, and no other work in place"(t) {
      const device = await t.open({ checked: true });
      const pairs = kernel({ ...FLAT, stride: "int32" }, ({ x, y, stride }, [i]) =>
        y.set(i.mul(stride), x.at(i.mul(stride)).add(x.at(i.mul(stride).add(1)))),
      );
      const y = counting(device, [4]);
      device.stream.launch(pairs, [2], { x: y, y, stride: 2 });
      equal(await y.read(), [1, 1, 5, 3]);
      device.stream.launch(pairs, [2], { x: counting(device, [4]), y, stride: 1 });
      equal(await y.read(), [1, 3, 5, 3]);
      device.stream.launch(pairs, [2], { x: y, y, stride: 1 });
      await rejectsCode(
        "EXECUTION_FAILED",
        device.synchronize(),
        "point [0]",
        "loads x[1]",
        "point [1] stores to y[1]",
      );
    },

    async "a checked device gives a product the same schedule and the same bits"(t) {
      const shifted = kernel(
        { a: input("float32", 2), b: input("float32", 2), c: output("float32", 2) },
        ({ a, b, c }, [i, j]) =>
          c.set(
            [i, j],
            sum(0, a.shape[1], (k) => a.at(i, k).mul(b.at(k.add(1), j))),
          ),
      );
      const values = Float32Array.from({ length: 41 * 40 }, () => t.random.uint32() / 2 ** 32);
      const results: Float32Array[] = [];
      for (const checked of [false, true]) {
        const device = await t.open({ checked });
        const b = Tensor.from(values, { device, shape: [41, 40] });
        const c = Tensor.empty([41, 40], { device });
        device.stream.launch(shifted, [41, 40], { a: b, b, c });
        results.push(await c.read());
      }
      check((results[0]?.[0] as number) > 0, "the product ran");
      equal(results[1], results[0]);
    },
  },
  ["kernels:int32", "kernels:float32"],
);
