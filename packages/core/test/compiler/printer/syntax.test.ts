import fc from "fast-check";
import { expect, test } from "vitest";
import { call, conditional, indent, infix, prefix } from "../../../src/compiler/printer/syntax.ts";

test.each([
  ["a * b", "+", "c * d", "a * b + c * d"],
  ["a + b", "*", "c", "(a + b) * c"],
  ["a - b", "-", "c - d", "a - b - (c - d)"],
  ["a + b", "+", "c + d", "a + b + (c + d)"],
  ["f(a + b)", "*", "x[i + 1]", "f(a + b) * x[i + 1]"],
  ["(unsigned int)a", "*", "-b", "(unsigned int)a * -b"],
  ["a < b && c", "&&", "d + 1 > e", "a < b && c && d + 1 > e"],
  // WGSL refuses each of these without its parentheses.
  ["a && b", "||", "c", "(a && b) || c"],
  ["a & b", "|", "c + d", "(a & b) | (c + d)"],
  ["a << b", "<<", "c * d", "(a << b) << (c * d)"],
  ["a < b", "!=", "c > d", "(a < b) != (c > d)"],
  ["a", "<", "b >> c", "a < (b >> c)"],
])("%s beside %s beside %s", (left, operator, right, expected) => {
  expect(infix(left, operator, right)).toBe(expected);
});

test("two minus signs never make a decrement", () => {
  expect(prefix("-", prefix("-", "a"))).toBe("-(-a)");
});

test("an argument list never reads as a WGSL template", () => {
  expect(call("select", "a < b", "c > d", "e < f")).toBe("select((a < b), c > d, e < f)");
});

test("any tree keeps its meaning", () => {
  // JavaScript has C's precedence for all of these, so it can judge the text against a fully bracketed twin.
  const operators = ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", ">=", "==", "!=", "&&", "||"];
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4, depthSize: "xlarge" },
      fc.integer({ min: -9, max: 9 }).map((value) => [`${value}`, `(${value})`]),
      fc
        .tuple(tie("tree"), fc.constantFrom(...operators), tie("tree"))
        .map(([a, operator, b]) => [infix(a[0], operator, b[0]), `(${a[1]} ${operator} ${b[1]})`]),
      fc
        .tuple(fc.constantFrom("-", "~", "!"), tie("tree"))
        .map(([operator, a]) => [prefix(operator, a[0]), `(${operator}${a[1]})`]),
      fc
        .tuple(tie("tree"), tie("tree"), tie("tree"))
        .map(([a, b, c]) => [conditional(a[0], b[0], c[0]), `(${a[1]} ? ${b[1]} : ${c[1]})`]),
    ),
  }));
  const evaluate = (text) => new Function(`return ${text}`)();
  fc.assert(
    fc.property(tree, ([printed, bracketed]) => Object.is(evaluate(printed), evaluate(bracketed))),
    { seed: 1, numRuns: 2000 },
  );
});

test("lines are indented by their brackets", () => {
  const source = "\n\nvoid f(\nint a\n) {\n\n      if (a) {\nb;\n} else {\nif (c) { d; }\n}\n\n\ne;\n}";
  expect(indent(source)).toBe(
    "void f(\n  int a\n) {\n  if (a) {\n    b;\n  } else {\n    if (c) { d; }\n  }\n\n  e;\n}\n",
  );
});
