import { constant, input, kernel, output, type ValueType } from "@halyard/core/kernel";
import { equal, throwsCode } from "../../harness/assert.ts";
import { type Case, topic } from "../../harness/case.ts";
import { checkExactly, type Expectation, pairsOf, tensorOf, zeros } from "./evaluate.ts";

export const INTEGER_TYPES = ["int32", "uint32", "int64", "uint64"] as const;

export function wrap(type: ValueType, value: bigint): bigint {
  return (type.startsWith("u") ? BigInt.asUintN : BigInt.asIntN)(Number(type.slice(-2)), value);
}

/** The values of a type at which operations tend to go wrong. */
export function edgesOf(type: ValueType): bigint[] {
  const width = BigInt(type.slice(-2));
  const half = 1n << (width - 1n);
  const edges = [0n, 1n, -1n, 2n, 7n, -7n, width - 1n, width, width + 1n, half, half - 1n, half + 1n];
  return [...edges, 16777217n, 0x123456789abcdef1n].map((edge) => wrap(type, edge));
}

function binaryOperations(type: ValueType) {
  const countMask = BigInt(type.slice(-2)) - 1n;
  return Object.entries<(a: bigint, b: bigint) => bigint>({
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    div: (a, b) => (b === 0n ? a : a / b),
    rem: (a, b) => (b === 0n ? 0n : a % b),
    min: (a, b) => (a - b < 0n ? a : b),
    max: (a, b) => (a - b > 0n ? a : b),
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
    shl: (a, b) => a << (b & countMask),
    shr: (a, b) => a >> (b & countMask),
  }).map(([name, exact]) => ({ name: name as "add", expected: (a: bigint, b: bigint) => wrap(type, exact(a, b)) }));
}

/** The six comparisons, of bigints or of numbers. */
export function comparisons<E extends number | bigint>(): Expectation<E>[] {
  return Object.entries<(a: E, b: E) => boolean>({
    eq: (a, b) => a === b,
    ne: (a, b) => a !== b,
    lt: (a, b) => a < b,
    le: (a, b) => a <= b,
    gt: (a, b) => a > b,
    ge: (a, b) => a >= b,
  }).map(([name, holds]) => ({ name, compute: (a, b) => a[name as "eq"](b), expected: (a, b) => Number(holds(a, b)) }));
}

function casesFor(type: (typeof INTEGER_TYPES)[number]): Case[] {
  const edges = edgesOf(type);
  const operations = binaryOperations(type);
  return topic(
    "kernel integers",
    {
      [`${type} arithmetic wraps, divides by zero and shifts modulo the width`]: (t) =>
        checkExactly(t, [type, type], pairsOf(edges), [
          ...operations.map((op): Expectation<bigint> => ({ ...op, compute: (a, b) => a[op.name](b) })),
          { name: "neg", compute: (a) => a.neg(), expected: (a) => wrap(type, -a) },
          { name: "abs", compute: (a) => a.abs(), expected: (a) => wrap(type, a < 0n ? -a : a) },
          { name: "not", compute: (a) => a.not(), expected: (a) => wrap(type, ~a) },
          { name: "a copy", compute: (a) => a, expected: (a) => a },
        ]),

      // Compilers refuse a constant zero divisor or an oversized count, and have their own code for other constants.
      [`${type} arithmetic is the same with a constant operand`]: (t) => {
        const risky = operations.filter(({ name }) => ["mul", "div", "rem", "shl", "shr"].includes(name));
        const expectations = risky.flatMap(({ name, expected }): Expectation<bigint>[] => [
          ...edges.map<Expectation<bigint>>((b) => ({
            name: `${name}(${b})`,
            compute: (a) => a[name](b),
            expected: (a) => expected(a, b),
          })),
          {
            name: `${edges[9]}.${name}`,
            compute: (b) => constant<ValueType>(type, edges[9] as bigint)[name](b),
            expected: (b) => expected(edges[9] as bigint, b),
          },
        ]);
        const operands = edges.map((edge) => [edge]);
        return checkExactly(t, [type, type], operands, expectations);
      },

      [`${type} values compare by their own sign`]: (t) =>
        checkExactly(t, [type, "bool"], pairsOf(edges), comparisons()),
    },
    [`kernels:${type}`],
  );
}

const NARROW = [0, 1, -1, 127, 128, 255, 256, -129, 32767, 32768, 65535, 65536, -32769, 2 ** 31 - 1, -(2 ** 31)];

export const integerCases: Case[] = [
  ...INTEGER_TYPES.flatMap(casesFor),
  ...topic(
    "kernel integers",
    {
      async "a narrow store wraps, and a narrow load extends by its sign"(t) {
        const copy: Expectation = { name: "a copy", compute: (a) => a, expected: (a) => a };
        for (const dtype of ["int8", "uint8", "int16", "uint16"] as const) {
          const operands = NARROW.map((value) => [value]);
          await checkExactly(t, ["int32", dtype], operands, [copy]);
          const held = [...(await tensorOf(t, dtype, NARROW).read())].map((value) => [value]);
          await checkExactly(t, [dtype, "int32"], held, [copy]);
        }
      },

      "bools have logic, and any byte but 0 is true": (t) =>
        checkExactly(t, ["bool", "bool"], pairsOf([0, 1, 2, 255]), [
          { name: "and", compute: (a, b) => a.and(b), expected: (a, b) => Number(!!a && !!b) },
          { name: "or", compute: (a, b) => a.or(b), expected: (a, b) => Number(!!a || !!b) },
          { name: "xor", compute: (a, b) => a.xor(b), expected: (a, b) => Number(!a !== !b) },
          { name: "eq", compute: (a, b) => a.eq(b), expected: (a, b) => Number(!a === !b) },
          { name: "ne", compute: (a, b) => a.ne(b), expected: (a, b) => Number(!a !== !b) },
          { name: "not", compute: (a) => a.not(), expected: (a) => Number(!a) },
        ]),

      async "a kernel on int64 is exact or UNSUPPORTED"(t) {
        const addScalar = kernel({ a: "int64", x: input("int64"), y: output("int64") }, ({ a, x, y }, [i]) => {
          y.set(i, x.at(i).add(a));
        });
        const x = tensorOf(t, "int64", [2n ** 53n + 1n, -(2n ** 63n)]);
        const y = zeros(t, "int64", [2]);
        const launch = () => t.device.stream.launch(addScalar, [2], { a: 2n ** 53n + 1n, x, y });
        if (!t.device.info.kernelDTypes.includes("int64")) return void throwsCode("UNSUPPORTED", launch, "int64");
        launch();
        equal(await y.read(), [2n ** 54n + 2n, 2n ** 53n + 1n - 2n ** 63n]);
      },
    },
    ["kernels"],
  ),
];
