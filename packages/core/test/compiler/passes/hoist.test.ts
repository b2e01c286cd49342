import { expect, test } from "vitest";
import { hoistInvariants } from "../../../src/compiler/passes/hoist.ts";
import { build, outline, verified, X, Y } from "../listing.ts";

const hoisted = (write) => outline(verified(hoistInvariants(build(write))));

test("uniform values leave every block, and others stay in their branch", () => {
  const listing = hoisted((w) => w.when(w.yes, () => w.binary("add", w.unary("neg", w.uniform()), w.i)));
  expect(listing).toBe("scalar neg when{add}");
});

test("a value leaves just the loops that do not change it", () => {
  const listing = hoisted((w) =>
    w.loop((outer) => w.loop((inner) => w.binary("add", w.binary("mul", w.unary("neg", w.i), outer), inner))),
  );
  expect(listing).toBe("neg loop{mul loop{add}}");
});

test("a value leaves a branch inside its loop, but not one around it", () => {
  const listing = hoisted((w) => w.when(w.yes, () => w.loop(() => w.when(w.yes, () => w.store(w.unary("neg", w.i))))));
  expect(listing).toBe("when{neg loop{when{store}}}");
});

test("only a load from an array that is never written leaves a loop", () => {
  const listing = hoisted((w) => {
    const local = w.variable(w.i);
    w.loop(() => [w.unary("abs", w.load(X, w.i)), w.unary("neg", w.load(Y, w.i)), w.unary("not", local.get())]);
  });
  expect(listing).toBe("declare load abs loop{load neg get not}");
});
