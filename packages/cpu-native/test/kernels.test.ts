import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, nativeKernel, output, sum } from "@halyard/core/kernel";
import { describe, expect, test } from "vitest";
import { UNAVAILABLE } from "./support/child.ts";

const floats = (device, values, shape?) => Tensor.from(values, { device, dtype: "float32", shape });

describe.skipIf(UNAVAILABLE)("kernels", () => {
  test("a sum has the same bits whatever the threads", async () => {
    const dot = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }, [i]) =>
      y.set(
        i,
        sum(0, x.shape[0], (j) => x.at(j).mul(x.at(j))),
      ),
    );
    const values = Float32Array.from({ length: 1_000_003 }, (_, i) => Math.sin(i));
    const totals = [];
    for (const threads of [1, 2, 7]) {
      await using device = await openDevice("cpu-native", { threads });
      const y = Tensor.empty([1], { device });
      device.stream.launch(dot, [1], { x: floats(device, values), y });
      totals.push(...(await y.read()));
    }
    expect(new Set(totals).size).toBe(1);
    expect(totals[0] / values.reduce((total, value) => total + value * value, 0)).toBeCloseTo(1, 5);
  });

  test("users' names stay text in the C", async () => {
    await using device = await openDevice("cpu-native");
    const [x, y] = ["*/ #error\n", "int"];
    const copy = kernel({ [x]: input("float32"), [y]: output("float32"), at: "float32" }, (args, [i]) =>
      args[y].set(i, args[x].at(i).add(args.at)),
    );
    const args = { [x]: floats(device, [1, 2]), [y]: floats(device, [0, 0]), at: 1 };
    device.stream.launch(copy, [2], args);
    expect([...(await args[y].read())]).toEqual([2, 3]);
    expect((await device.explain(copy, [2], args)).source).toMatch(/const f32 \*a0_error;/);
  });

  test("hand-written C gets every kind of parameter, and each point once", async () => {
    await using device = await openDevice("cpu-native");
    const source = `
      #include <math.h>
      typedef char u32, arguments;
      void run(float a, const int8_t *x, int64_t big, double *y, double b, uint32_t flag,
               int32_t start, int32_t end, const int32_t *grid) {
        for (int32_t i = start; i < end; i++) y[i] += a * x[i % grid[1]] + (big >> 40) + cbrt(b) + flag + grid[2];
      }`;
    const parameters = {
      a: "float32",
      x: input("int8"),
      big: "int64",
      y: output("float64"),
      b: "float64",
      flag: "bool",
    };
    const x = Tensor.from([1, -2, 3], { device, dtype: "int8" });
    const y = Tensor.zeros([3000], { device, dtype: "float64" });
    const args = { a: 0.5, x, big: -(2n ** 44n), y, b: 8, flag: true };
    device.stream.launch(nativeKernel(parameters, { "cpu-native": source }), [1000, 3], args);
    expect([...(await y.read())]).toEqual(Array(1000).fill([-11.5, -13, -10.5]).flat());
  });

  const TAIL = "int32_t start, int32_t end, const int32_t *grid";
  test.each([
    ["a syntax error, by its own line", "\nvoid run(", /kernel\.c:\d+/],
    ["a pointer of another type", `void run(double *y, ${TAIL}) {}`, /incompatible pointer/],
    ["no function named run", `void walk(float *y, ${TAIL}) {}`, /run/],
    ["a function that nothing defines", `void nowhere(void); void run(float *y, ${TAIL}) { nowhere(); }`, /nowhere/],
  ])("hand-written C with %s is COMPILE_FAILED", async (_, source, message) => {
    await using device = await openDevice("cpu-native");
    await expect(
      device.prepare(nativeKernel({ y: output("float32") }, { "cpu-native": source })),
    ).rejects.toMatchObject({
      code: "COMPILE_FAILED",
      message: expect.stringMatching(message),
    });
  });

  test("a source that is no text, and a count of threads that is none, are INVALID_ARGUMENT", async () => {
    await using device = await openDevice("cpu-native");
    const wrong = nativeKernel({ y: output("float32") }, { "cpu-native": { source: "" } });
    await expect(device.prepare(wrong)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
    await expect(openDevice("cpu-native", { threads: 0 })).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
  });
});
