import { expect, test } from "vitest";
import { eliminateCommonSubexpressions } from "../../../src/compiler/passes/common-subexpressions.ts";
import { build, outline, statementsOf, verified, X, Y, Z } from "../listing.ts";

const shared = (write) => outline(verified(eliminateCommonSubexpressions(build(write))));

test("equal expressions are computed once, also from inside a block", () => {
  const listing = shared((w) => {
    const compute = () => w.store(w.load(X, w.binary("mul", w.binary("add", w.i, 1), w.uniform())));
    compute();
    w.when(w.yes, compute);
  });
  expect(listing).toBe("add scalar mul load store when{store}");
});

test("a value is not used past the end of its block", () => {
  const listing = shared((w) => {
    const compute = () => w.unary("neg", w.i);
    w.when(w.yes, compute, compute);
    compute();
  });
  expect(listing).toBe("when{neg}{neg} neg");
});

test("constants differ by type and by the sign of zero", () => {
  const block = build((w) => {
    for (const value of [0, -0, 0, Number.NaN, Number.NaN]) w.constant("float32", value);
    w.constant("int32", 0);
  });
  expect(statementsOf(eliminateCommonSubexpressions(block), "constant").map(({ value }) => value)).toEqual([
    1,
    0,
    -0,
    Number.NaN,
    0,
  ]);
});

test("a load is repeated only after a store to its own array, even one in a branch", () => {
  const listing = shared((w) => {
    w.store(w.load(Y, w.i), Z);
    w.load(Y, w.i);
    w.when(w.yes, () => w.store(w.i));
    w.load(Y, w.i);
  });
  expect(listing).toBe("load store when{store} load");
});

test("a write late in a loop separates the reads before and inside it", () => {
  const listing = shared((w) => {
    const local = w.variable(w.i);
    const read = () => [local.get(), w.load(Y, w.i), w.load(X, w.i)];
    read();
    w.loop(() => {
      read();
      read();
      w.when(w.yes, () => w.store(w.i));
      local.set(w.i);
    });
  });
  expect(listing).toBe("declare get load load loop{get load when{store} set}");
});

test("atomic additions are never shared", () => {
  const add = (w) => w.emit({ op: "atomicAdd", type: "int32", operands: [w.i, w.yes, w.i], array: Y });
  expect(shared((w) => [w.load(Y, w.i), add(w), add(w), w.load(Y, w.i)])).toBe("load atomicAdd atomicAdd load");
});
