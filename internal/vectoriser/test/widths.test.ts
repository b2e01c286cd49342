// The vectoriser knows no width: each schedule gives the interpreter's result on machines of 4, 8 and 16 lanes.

import { argMax, breakIf, input, kernel, loop, output, scan, sum, variable, when } from "@halyard/core/kernel";
import { interpret, lowerLaunch } from "@halyard/core/plugin";
import { describe, expect, test } from "vitest";
import { runAtWidth } from "./machine-double.ts";

const SHAPE = [19, 37];

/** Each is a body over the matrices `x` and `y`, and its grid. */
const KERNELS = {
  "a stencil": [({ x, y }, [i, j]) => y.set([i, j], x.atClamped(i, j.sub(1)).add(x.at(i.add(1), j.add(1)))), SHAPE],
  "a transpose": [({ x, y }, [i, j]) => y.set([i, j], x.at(j, i)), [19, 19]],
  "a loop that points leave at different times": [
    ({ x, y }, [i, j]) => {
      const count = variable("float32", 0);
      loop(0, j.and(7), (k) => {
        breakIf(x.at(i, k).gt(4));
        when(k.ne(2), () => count.set(count.get().add(x.at(k, j))));
      });
      y.set([i, j], count.get());
    },
    SHAPE,
  ],
  "a sum and an argmax along rows": [
    ({ x, y }, [i]) => {
      y.set(
        [i, 0],
        sum(0, x.shape[1], (j) => x.at(i, j)),
      );
      y.set([i, 1], argMax(-200, 200, (j) => x.at(i, j)).index.cast("float32"));
    },
    [6],
  ],
  "a sum that fills several vectors": [
    ({ x, y }, [i]) =>
      y.set(
        [i, 0],
        sum(0, 300, (j) => x.at(i, j.and(31))),
      ),
    [2],
  ],
  "a prefix sum": [
    ({ x, y }, [i]) =>
      void scan(
        0,
        x.shape[1],
        (j) => x.at(i, j),
        (j, soFar) => y.set([i, j], soFar),
      ),
    [6],
  ],
  "a product": [
    ({ x, y }, [i, j]) =>
      y.set(
        [i, j],
        sum(0, x.shape[0], (k) => x.at(i, k).mul(x.at(k, j))),
      ),
    [9, 37],
  ],
};

describe.each([4, 8, 16])("at %i lanes", { timeout: 60_000 }, (lanes) => {
  test.each(Object.entries(KERNELS))("%s", (_, [body, grid]) => {
    const traced = kernel({ x: input("float32", 2), y: output("float32", 2) }, body);
    function resultOf(features, run) {
      const x = Float32Array.from({ length: SHAPE[0] * SHAPE[1] }, (_, at) => ((at * at) % 13) - 6);
      const y = new Float32Array(x.length);
      const { program, launch } = lowerLaunch(
        traced,
        grid,
        { x: { data: x, shape: SHAPE }, y: { data: y, shape: SHAPE } },
        features,
      );
      run(program, launch);
      return y.map((value) => value + 0);
    }
    const features = { fastCompile: true, vectors: { lanes, registers: 16, cacheBytes: 2 ** 20, threads: 1 } };
    expect(resultOf(features, (...lowered) => runAtWidth(lanes, ...lowered))).toEqual(
      resultOf({ forInterpreter: true }, interpret),
    );
  });
});
