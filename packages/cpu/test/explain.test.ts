import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, loop, output, print, sum } from "@halyard/core/kernel";
import "@halyard/cpu";
import { afterAll, expect, test } from "vitest";

const device = await openDevice("cpu");
afterAll(() => device.close());

const parameters = { x: input("int32", ["n", "n"]), y: output("int32", ["n", "n"]) };
const [x, y] = [0, 1].map(() => Tensor.empty([64, 64], { device, dtype: "int32" }));

test.each([
  [/^Lanes across points\.$/, [64, 64], ({ x, y }, [i, j]) => y.set([i, j], x.atClamped(i, j.add(1)))],
  [/Strided: neighbouring points use elements of x /, [64, 64], ({ x, y }, [i, j]) => y.set([i, j], x.at(j, i))],
  [/Gathered: the index of x /, [64, 64], ({ x, y }, [i, j]) => y.set([i, j], x.at(i, x.at(i, j)))],
  [/Serial: .* one point/, [1], ({ x, y }) => loop(0, 64, (j) => y.set([0, j], x.at(0, j)))],
  [/Atomics: points take turns at y/, [64], ({ x, y }, [i]) => void y.atomicAdd([0, 0], x.at(0, i))],
  [/Prints: /, [64], ({ x }, [i]) => print(x.at(0, i))],
  [
    /Strided: neighbouring steps use elements of x /,
    [1],
    ({ x, y }) =>
      y.set(
        [0, 0],
        sum(0, 64, (k) => x.at(k, 0)),
      ),
  ],
  [
    /Not tiled: both factors depend on index 1/,
    [64, 64],
    ({ x, y }, [i, j]) =>
      y.set(
        [i, j],
        sum(0, 64, (k) => x.at(i, k.add(j)).mul(x.at(k, j))),
      ),
  ],
  [
    /^Tiled product[^\n]*$/,
    [64, 64],
    ({ x, y }, [i, j]) =>
      y.set(
        [i, j],
        sum(0, 64, (k) => x.at(k, i).mul(x.at(j, k))),
      ),
  ],
])("explain names the cause: %s", async (cause, grid, body) => {
  expect((await device.explain(kernel(parameters, body), grid, { x, y })).schedule).toMatch(cause);
});
