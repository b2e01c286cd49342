import { expect, test } from "vitest";
import { eliminateDeadCode } from "../../../src/compiler/passes/dead-code.ts";
import { build, outline, verified, X, Y } from "../listing.ts";

const pruned = (write) => outline(verified(eliminateDeadCode(build(write))));

test("unused values go, and an unused atomic addition stays", () => {
  const listing = pruned((w) => {
    w.unary("neg", w.load(X, w.i));
    w.emit({ op: "atomicAdd", type: "int32", operands: [w.i, w.yes, w.unary("abs", w.i)], array: Y });
  });
  expect(listing).toBe("abs atomicAdd");
});

test("a variable that only feeds itself goes, with the blocks around it", () => {
  const block = build((w) => {
    const local = w.variable(w.i);
    w.loop(() => w.when(w.compare("lt", local.get(), 3), () => local.set(w.unary("neg", local.get()))));
  });
  expect(eliminateDeadCode(block)).toEqual([]);
});

test("a loop that matters keeps what leaves it, and only its own", () => {
  const listing = pruned((w) => {
    const local = w.variable(w.i);
    w.loop((index) => {
      w.when(w.compare("lt", index, 3), () => w.breakIf(w.compare("eq", index, 1)));
      w.loop(() => w.breakIf(w.yes));
      local.set(index);
    });
    w.store(local.get());
  });
  expect(listing).toBe("declare loop{lt when{eq breakIf} set} get store");
});
