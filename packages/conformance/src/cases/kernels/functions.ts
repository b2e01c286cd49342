// The functions that core can write in simpler operations.

import type { Value, ValueType } from "@halyard/core/kernel";
import { check, equal } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { runsWgsl } from "./accuracy.ts";
import { checkExactly, evaluate, pairsOf, sequence } from "./evaluate.ts";

type FloatType = "float32" | "float64";

/** Below 2 from a series whose terms are all positive, and from there from the continued fraction of 1 - erf. */
function erf(x: number): number {
  const [size, density] = [Math.abs(x), Math.exp(-x * x) / Math.sqrt(Math.PI)];
  let [series, fraction] = [0, size];
  for (let k = 200; k > 0; k--) {
    series = 1 + (series * 2 * x * x) / (2 * k + 1);
    fraction = size + k / 2 / fraction;
  }
  return size < 2 ? 2 * density * x * series : Math.sign(x) * (1 - density / fraction);
}

/** Each function's true value, and where in its domain a number from -1 to 1 puts the argument. */
const FUNCTIONS = {
  rsqrt: [(x) => 1 / Math.sqrt(x), (at) => 2 ** (40 * at)],
  exp2: [(x) => 2 ** x, (at) => 100 * at ** 3],
  log2: [Math.log2, (at) => 2 ** (60 * at ** 5)],
  log1p: [Math.log1p, (at) => 2 ** (12 * at ** 7) - 1],
  expm1: [Math.expm1, (at) => 8 * at ** 7],
  erf: [erf, (at) => 6 * at ** 3],
  tan: [Math.tan, (at) => 1.2 * at],
  asin: [Math.asin, (at) => at],
  acos: [Math.acos, (at) => at],
} satisfies Record<string, [(x: number) => number, (at: number) => number]>;

type Name = keyof typeof FUNCTIONS;

/** The error that the docs allow. WGSL's `exp`, `sin` and `cos` are looser, and so is what is made of them. */
function allowedError(t: CaseContext, type: FloatType, name: Name | "atan2", expected: number): number {
  if (runsWgsl(t.device)) return name === "tan" ? 2 ** -8 : 32 * 2 ** -23 * Math.abs(expected);
  return 8 * (type === "float32" ? 2 ** -23 : 2 ** -52) * Math.abs(expected);
}

async function checkAccuracy(t: CaseContext, type: FloatType): Promise<void> {
  if (!t.device.info.kernelDTypes.includes(type)) t.skip(`the device's kernels have no ${type}`);
  const round = type === "float32" ? Math.fround : Number;
  const places = [-1, 0, 1, ...sequence(300, () => 2 * t.random.fraction() - 1)];
  const expect = (name: Name | "atan2", operands: readonly number[], actual: unknown, expected: number) => {
    const allowed = allowedError(t, type, name, expected);
    check(
      Math.abs(Number(actual) - expected) <= allowed,
      `${name}(${operands}) is within ${allowed} of ${expected}, but it is ${actual}`,
    );
  };
  // One kernel does them all. Each is then judged on the stretch of the operands that lies in its own domain.
  const names = Object.keys(FUNCTIONS) as Name[];
  const operands = names.flatMap((name) =>
    places.map((at) => [round(FUNCTIONS[name][1](at)), round(t.random.fraction() * 8 - 4)]),
  );
  const computations = names.map((name) => (x: Value<ValueType>) => x[name]());
  const rows = await evaluate(t, [type, type], operands, [...computations, (y, x) => y.atan2(x)]);
  for (const [at, [x, other]] of (operands as [number, number][]).entries()) {
    const row = Math.floor(at / places.length);
    const name = names[row] as Name;
    expect(name, [x], rows[row]?.[at], FUNCTIONS[name][0](x));
    expect("atan2", [x, other], rows.at(-1)?.[at], Math.atan2(x, other));
  }
}

async function checkBits(t: CaseContext, type: "int32" | "uint32" | "int64"): Promise<void> {
  if (!t.device.info.kernelDTypes.includes(type)) t.skip(`the device's kernels have no ${type}`);
  const width = type === "int64" ? 64 : 32;
  const wrap = (value: bigint) => (type === "uint32" ? BigInt.asUintN : BigInt.asIntN)(width, value);
  const values = [0n, 1n, -1n, 0x8000n, 2n ** 31n, 2n ** 31n - 1n, 0x1234_5678_9abc_def0n, 2n ** 63n].map(wrap);
  const digits = (value: bigint) => BigInt.asUintN(width, value).toString(2).padStart(width, "0");
  const mulHigh = {
    name: "mulHigh",
    compute: (a: Value<ValueType>, b: Value<ValueType>) => a.mulHigh(b),
    expected: (a: bigint, b: bigint) => (a * b) >> 32n,
  };
  await checkExactly<bigint>(t, [type, type], pairsOf(values), [
    { name: "countOneBits", compute: (a) => a.countOneBits(), expected: (a) => digits(a).replaceAll("0", "").length },
    { name: "countLeadingZeros", compute: (a) => a.countLeadingZeros(), expected: (a) => `${digits(a)}1`.indexOf("1") },
    ...(width === 32 ? [mulHigh] : []),
  ]);
}

export const functionCases = topic(
  "kernel functions",
  {
    "float32 functions are accurate across their domains": (t) => checkAccuracy(t, "float32"),
    "float64 functions are accurate across their domains": (t) => checkAccuracy(t, "float64"),
    "int32 bits are counted, and products keep their upper half": (t) => checkBits(t, "int32"),
    "uint32 bits are counted, and products keep their upper half": (t) => checkBits(t, "uint32"),
    "int64 bits are counted": (t) => checkBits(t, "int64"),

    async "exp2 and log2 are exact at whole powers of two"(t) {
      const exponents = sequence(250, (at) => at - 125);
      const operands = exponents.map((n) => [n, 2 ** n]);
      const [powers, logs] = await evaluate(t, ["float32", "float32"], operands, [
        (n) => n.exp2(),
        (_, power) => power.log2(),
      ]);
      equal(
        powers,
        exponents.map((n) => 2 ** n),
        "exp2",
      );
      equal(
        logs?.map((log) => Number(log) + 0),
        exponents,
        "log2",
      );
    },

    async "the functions are right at the ends of their domains"(t) {
      if (runsWgsl(t.device)) t.skip("WGSL promises nothing of NaN and the infinities");
      const ends = [Number.NaN, Infinity, -Infinity, 0, -2];
      const references = {
        ...Object.fromEntries(Object.entries(FUNCTIONS).map(([name, [right]]) => [name, right])),
        erf: Math.sign,
      };
      const names = Object.keys(references) as Name[];
      const rows = await evaluate(
        t,
        ["float32", "float32"],
        ends.map((x) => [x]),
        names.map((name) => (x) => x[name]()),
      );
      for (const [row, name] of names.entries()) {
        for (const [at, x] of ends.entries()) {
          const expected = (references as Record<Name, (x: number) => number>)[name](x);
          if (x !== -2 || Number.isNaN(expected))
            equal(Number(rows[row]?.[at]), Math.fround(expected), `${name}(${x})`);
        }
      }
    },

    async "isNaN and isInfinite look at the bits"(t) {
      const values = [Number.NaN, Infinity, -Infinity, 0, -1, 3e38];
      await checkExactly(
        t,
        ["float32", "int32"],
        values.map((x) => [x]),
        [
          { name: "isNaN", compute: (x) => x.isNaN().cast("int32"), expected: (x) => Number(Number.isNaN(x)) },
          {
            name: "isInfinite",
            compute: (x) => x.isInfinite().cast("int32"),
            expected: (x) => Number(Math.abs(x) === Infinity),
          },
        ],
      );
    },
  },
  ["kernels"],
);
