import { expect, test } from "vitest";
import { simplify } from "../../../src/compiler/passes/simplify.ts";
import { build, operandsOf, outline, verified, X, Y } from "../listing.ts";

const simplified = (write) => verified(simplify(build(write)));
const stored = (compute) =>
  operandsOf(
    simplified((w) => w.store(compute(w))),
    "store",
  )[0][2];

test.each([
  ["int32", "add", 0, "n"],
  ["int32", "mul", 1, "n"],
  ["int32", "mul", 0, "0"],
  ["int32", "div", 0, "n"],
  ["int32", "rem", 0, "0"],
  ["int32", "div", 4, "div(n, 4)"],
  ["int32", "and", 1, "and(n, 1)"],
  ["int32", "min", 0, "min(n, 0)"],
  ["int64", "shl", 0, "n"],
  ["uint32", "div", 8, "shr(n, 3)"],
  ["uint32", "rem", 8, "and(n, 7)"],
  ["uint32", "rem", 6, "rem(n, 6)"],
  ["bool", "and", 1, "n"],
  ["bool", "or", 1, "1"],
  ["bool", "xor", 1, "xor(n, 1)"],
  ["float32", "mul", 1, "n"],
  ["float32", "div", 4, "mul(n, 0.25)"],
  ["float32", "pow", 2, "mul(n, n)"],
  ["float32", "sub", 0, "n"],
  // Each of these would change the result for some NaN, infinity, -0 or rounding.
  ["float32", "add", 0, "add(n, 0)"],
  ["float32", "sub", -0, "sub(n, -0)"],
  ["float32", "mul", 0, "mul(n, 0)"],
  ["float32", "div", 3, "div(n, 3)"],
  ["float32", "div", 0, "div(n, 0)"],
  ["float32", "div", 2 ** 127, `div(n, ${2 ** 127})`],
])("%s n.%s(%d) becomes %s", (type, op, constant, expected) => {
  expect(stored((w) => w.binary(op, w.uniform(type), constant))).toBe(expected);
});

test("constants fold in their own type", () => {
  expect(stored((w) => w.binary("add", w.constant("int32", 2 ** 31 - 1), 1))).toBe("-2147483648");
  expect(stored((w) => w.binary("add", w.constant("float32", 2 ** 24), 1))).toBe("16777216");
  expect(stored((w) => w.cast("uint64", w.constant("int32", -1)))).toBe("18446744073709551615");
});

test("a NaN's bits are not folded into a constant", () => {
  expect(stored((w) => w.bitcast("float32", w.constant("int32", 0x7f800001)))).toBe("bitcast(2139095041)");
});

test("constants move right and join, for integers only", () => {
  const chain = (type) => (w) => w.binary("add", w.constant(type, 2), w.binary("add", w.uniform(type), 3));
  expect(stored(chain("int32"))).toBe("add(n, 5)");
  expect(stored(chain("float32"))).toBe("add(add(n, 3), 2)");
  expect(stored((w) => w.binary("sub", w.constant("int32", 0), w.i))).toBe("sub(0, i)");
});

test("operations that undo each other go", () => {
  expect(stored((w) => w.bitcast("int32", w.bitcast("float32", w.i)))).toBe("i");
  expect(stored((w) => w.unary("not", w.unary("not", w.i)))).toBe("i");
  expect(stored((w) => w.select(w.yes, w.i, 7))).toBe("i");
});

test("what a constant rules out goes", () => {
  const block = simplified((w) => {
    const no = w.unary("not", w.yes);
    w.when(
      no,
      () => w.load(Y, w.i),
      () => w.store(w.load(X, w.i, no)),
    );
    w.store(w.i, Y, no);
    w.loop(() => w.store(w.i), w.constant("int32", 3), w.constant("int32", 3));
    w.loop(() => {
      w.breakIf(no);
      w.breakIf(w.yes);
    });
  });
  expect(outline(block)).toBe("store loop{breakIf}");
  expect(operandsOf(block, "store")).toEqual([["i", "1", "0"]]);
});
