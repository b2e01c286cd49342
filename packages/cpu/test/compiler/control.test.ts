import { breakIf, input, kernel, loop, output, variable, when } from "@halyard/core/kernel";
import { describe, test } from "vitest";
import { expectAgreement, patterned } from "./harness.ts";

/** Each leaves a result in `total`. `i` is the same along a row, and `j` is not. */
const BODIES = {
  "a uniform branch inside a varying one": ({ x, total, i, j }) =>
    when(
      j.and(1).eq(0),
      () =>
        when(
          i.lt(2),
          () => total.set(x.at(i)),
          () => total.set(x.at(j)),
        ),
      () => total.set(7),
    ),
  "a loop with varying bounds": ({ x, total, i, j }) =>
    loop(j.rem(5).sub(i), j.rem(7), (k) => total.set(total.get().add(x.at(k)))),
  "a loop that ends at the largest int32": ({ total, j }) =>
    loop(
      j
        .rem(9)
        .neg()
        .add(2 ** 31 - 1),
      2 ** 31 - 1,
      (k) => total.set(total.get().xor(k)),
    ),
  "a uniform break under a varying branch": ({ total, i, j }) =>
    loop(0, 9, (k) => {
      when(j.rem(3).eq(0), () => {
        breakIf(k.gt(i));
        total.set(total.get().add(100));
      });
      total.set(total.get().add(k));
    }),
  "a varying break under a uniform branch": ({ total, j }) =>
    loop(0, 9, (k) => {
      when(k.and(1).eq(1), () => breakIf(j.rem(11).lt(k)));
      total.set(total.get().mul(3).add(1));
    }),
  "a variable that turns varying late in a loop": ({ x, total, j }) => {
    const index = variable("int32", 0);
    loop(0, 3, () => {
      total.set(total.get().add(x.at(index.get())));
      index.set(index.get().add(j));
    });
  },
  "a variable that is read only inside the loop that it ends": ({ total, j }) => {
    const state = variable("int32", j);
    loop(0, 3, () =>
      loop(0, 20, () => {
        breakIf(state.get().rem(5).eq(4));
        state.set(state.get().add(1));
        total.set(total.get().add(state.get()));
      }),
    );
  },
  "a uniform load that only the last lanes make": ({ x, total, i, j }) =>
    when(j.and(15).eq(15), () => loop(0, x.at(i).and(7), () => total.set(total.get().add(x.at(i.add(1)))))),
  "a 64-bit variable under a mask": ({ total, j }) => {
    const wide = variable("float64", 1);
    loop(0, j.rem(6), () => wide.set(wide.get().mul(1.5)));
    total.set(wide.get().mul(1000).cast("int32"));
  },
};

describe.each(Object.entries(BODIES))("%s", (_, body) => {
  const compute = kernel({ x: input("int32"), y: output("int32", 2) }, ({ x, y }, [i, j]) => {
    const total = variable("int32", 0);
    body({ x, total, i, j });
    y.set([i, j], total.get());
  });
  test.each([
    [5, 37],
    [37, 3],
  ])("on a grid of %i by %i", (...grid) => {
    expectAgreement(compute, grid, { x: patterned("int32", [30]), y: patterned("int32", grid) });
  });
});

test("a chain of operations as long as core allows", () => {
  const chain = kernel({ x: input("uint32"), y: output("uint32") }, ({ x, y }, [i]) => {
    let hash = x.at(i);
    for (let round = 0; round < 9000; round++) hash = hash.xor(hash.shr(7)).add(round);
    y.set(i, hash);
  });
  expectAgreement(chain, [7], { x: patterned("uint32", [7]), y: new Uint32Array(7) });
}, 60_000);
