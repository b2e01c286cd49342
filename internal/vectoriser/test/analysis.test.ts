// Results cannot show that a kernel took a slow way, so these check the choices that its speed rests on.

import { breakIf, input, kernel, loop, output, sum, variable, when } from "@halyard/core/kernel";
import { lowerLaunch } from "@halyard/core/plugin";
import { describe, expect, test } from "vitest";
import { findAssumptions } from "../src/analysis/assumptions.ts";
import { findDivergence } from "../src/analysis/divergence.ts";
import { blockOf, flatten } from "../src/analysis/statements.ts";
import { planKernel } from "../src/plan.ts";

const MACHINE = { lanes: 4, cacheLineBytes: 64, cacheWayBytes: 4096 };
const KERNEL_FEATURES = { fastCompile: true, vectors: { lanes: 4, registers: 16, cacheBytes: 2 ** 20, threads: 1 } };

const floats = (shape) => ({ data: new Float32Array(shape.reduce((count, size) => count * size)), shape });

/** Lowers a body over the float32 matrices `x` and `y`, which have the grid's shape. */
function analyse(body, grid = [20, 20], strides?) {
  const args = { x: { ...floats(grid), strides }, y: floats(grid) };
  const traced = kernel({ x: input("float32", 2), y: output("float32", 2) }, body);
  const { program } = lowerLaunch(traced, grid, args, KERNEL_FEATURES);
  const block = blockOf(program);
  const divergence = findDivergence(block, [1]);
  return {
    traversal: planKernel(program, MACHINE).traversal,
    assumptions: findAssumptions(block, divergence),
    /** For each statement of this kind, whether it is in that set. */
    which: (op, set) =>
      flatten(block)
        .filter((statement) => statement.op === op)
        .map((statement) => divergence[set].has(statement)),
  };
}

const copy = ({ x, y }, [i, j]) => y.set([i, j], x.at(i, j));

describe("traversals", () => {
  test("a dense copy runs along whole rows", () => {
    expect(analyse(copy).traversal).toMatchObject({ columnAxis: 1, steps: [{ rows: 1 }], tileWidth: Infinity });
  });

  test("a copy from a transposed view takes tall steps, in tiles", () => {
    const { steps, tileWidth } = analyse(copy, [20, 20], [1, 20]).traversal;
    expect(steps.map(({ rows }) => rows)).toEqual([16, 4, 1]);
    expect(tileWidth).toBeLessThan(Infinity);
  });

  test("only a light run through a few arrays streams", () => {
    const streams = (valueAt) => {
      const traced = kernel({ x: input("float32"), y: output("float32") }, (args, [i]) =>
        args.y.set(i, valueAt(args, i)),
      );
      const args = { x: floats([20]), y: floats([20]) };
      const { program } = lowerLaunch(traced, [20], args, KERNEL_FEATURES);
      return planKernel(program, MACHINE).traversal.streams;
    };
    expect(streams(({ x, y }, i) => x.at(i).mul(2).add(y.at(i)))).toBe(true);
    expect(streams(({ x }, i) => x.at(i).exp())).toBe(false);
    expect(streams(({ x }, i) => x.at(i.mul(9)))).toBe(false);
  });

  test("workgroups of one vector run four at a time, unless their loops differ", () => {
    const stepOf = (endOf) =>
      analyse(({ x, y }, [i, j]) =>
        y.set(
          [i, j],
          sum(0, endOf(j), (k) => x.at(j, k)),
        ),
      ).traversal;
    expect(stepOf(() => 20)).toMatchObject({ workgroupSize: 4, steps: [{ columns: 4 }] });
    expect(stepOf((j) => j).steps).toEqual([{ rows: 1, columns: 1 }]);
  });

  test("a very long kernel is written once", () => {
    const { traversal } = analyse(({ x, y }, [i, j]) => {
      for (let k = 0; k < 1000; k++) y.set([i, j], y.at(i, j).add(x.at(i, k)));
    });
    expect(traversal.isCompact).toBe(true);
  });

  test("three channels become the rows of a step", () => {
    expect(analyse(copy, [20, 3]).traversal).toMatchObject({ columnAxis: 0, rowAxis: 1, steps: [{ rows: 3 }, {}] });
  });

  test("a loop in which each lane walks a row of its own takes fewer lanes", () => {
    const columnsOf = (read) =>
      analyse(({ x, y }, [i, j]) => loop(0, 9, (k) => y.set([i, j], y.at(i, j).add(read(x, j, k))))).traversal.steps[0]
        .columns;
    expect(columnsOf((x, j, k) => x.at(j, k))).toBeLessThan(columnsOf((x, j, k) => x.at(k, j)));
  });

  test("rows share heavy work that depends on the column alone", () => {
    const { traversal } = analyse(({ x, y }, [i, j]) => y.set([i, j], x.at(0, j).sin().mul(x.at(i, j))));
    expect(traversal.steps[0].rows).toBe(4);
  });

  test("rows share the offsets of an interpolating gather, unless those depend on the row too", () => {
    const firstStep = (columnOf) =>
      analyse(({ x, y }, [i, j]) => {
        const taps = [0, 1].flatMap((down) => [0, 1].map((across) => x.at(i.add(down), columnOf(i, j).add(across))));
        y.set(
          [i, j],
          taps.reduce((total, tap) => total.add(tap)),
        );
      }).traversal.steps[0];
    expect(firstStep((_, j) => j.shr(1))).toMatchObject({ rows: 4, turn: { rows: 1, columns: 4 } });
    expect(firstStep((i, j) => j.add(i).shr(1))).toEqual({ rows: 1, columns: 16 });
  });
});

describe("divergence", () => {
  test("a branch on the row is a real one, and a branch on the column is masked", () => {
    const { which } = analyse(({ y }, [i, j]) => {
      when(i.lt(3), () => y.set([i, j], 1));
      when(j.lt(3), () => y.set([i, j], 2));
    });
    expect(which("when", "varying")).toEqual([false, true]);
  });

  test("only a variable that outlives a varying loop is set under its mask", () => {
    const { which } = analyse(({ x, y }, [i, j]) => {
      const [state, count] = [variable("float32", x.at(i, j)), variable("float32", 0)];
      loop(0, 9, () => {
        breakIf(state.get().gt(4));
        state.set(state.get().mul(2));
        count.set(count.get().add(1));
      });
      y.set([i, j], count.get());
    });
    expect(which("set", "maskedSets")).toEqual([false, true]);
  });
});

describe("assumptions", () => {
  test("a stencil's clamp and bounds check are assumed, before anything is written", () => {
    const { guards, clamps, positional } = analyse(({ x, y }, [i, j]) =>
      y.set([i, j], x.at(i, j.sub(1).max(0))),
    ).assumptions;
    expect([guards.size, clamps.size]).toEqual([1, 1]);
    expect(positional).toEqual(expect.arrayContaining([...guards, ...clamps]));
  });

  test("a check that a branch may never reach, and a clamp of loaded data, are not", () => {
    const { guards, clamps } = analyse(({ x, y }, [i, j]) => {
      const column = x.at(i, j).cast("int32").clamp(0, 7);
      y.set([i, j], x.at(i, column));
      when(j.gt(0), () => y.set([i, j], x.at(i, j.sub(1))));
    }).assumptions;
    expect([guards.size, clamps.size]).toEqual([0, 0]);
  });
});
