import type { DType } from "@halyard/core";
import type { ValueType } from "@halyard/core/kernel";
import { equal } from "../../harness/assert.ts";
import { type Case, topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { decodeHalf, type Element } from "./elements.ts";
import { checkExactly, type Expectation, evaluate, sequence } from "./evaluate.ts";
import { edgesOf, INTEGER_TYPES, wrap } from "./integers.ts";

const POWERS = [31, 32, 63, 64].flatMap((exponent) => [2 ** exponent, 2 ** exponent * (1 - 2 ** -24)]);
const FLOATS = [0, 0.99, 1.5, 2.5, 1e-40, 3e38, Infinity, Number.NaN, ...POWERS].flatMap((size) => [size, -size]);

function saturate(type: ValueType, value: number): bigint {
  const width = BigInt(type.slice(-2));
  const lowest = type.startsWith("u") ? 0n : -(1n << (width - 1n));
  const highest = lowest + (1n << width) - 1n;
  if (value < lowest) return lowest;
  return value > highest ? highest : BigInt(Math.trunc(value) || 0);
}

function checkCast<E extends Element>(
  t: CaseContext,
  [from, to]: readonly [ValueType, ValueType],
  values: readonly E[],
  expected: (value: E) => Element,
): Promise<void> | undefined {
  const available: readonly DType[] = t.device.info.kernelDTypes;
  if (!available.includes(from) || !available.includes(to)) return undefined;
  const operands = values.map((value) => [value]);
  return checkExactly(t, [from, to], operands, [{ name: `cast("${to}")`, compute: (a) => a.cast(to), expected }]);
}

/** Copies through a kernel, which widens and narrows halves on the way. */
async function convert(t: CaseContext, dtypes: [DType, DType], values: readonly number[]): Promise<number[]> {
  const operands = values.map((value) => [value]);
  const [results] = await evaluate(t, dtypes, operands, [(a) => a]);
  return results as number[];
}

function halfCases(dtype: "float16" | "bfloat16"): Case[] {
  const decode = (bits: number) => decodeHalf(dtype, bits);
  const infinity = dtype === "float16" ? 0x7c00 : 0x7f80;
  return topic(
    "kernel casts",
    {
      async [`every ${dtype} loads exactly`](t) {
        const everyHalf = sequence(65536, (bits) => bits);
        equal(await convert(t, [dtype, "float32"], everyHalf), everyHalf.map(decode));
      },

      async [`a store to ${dtype} rounds to nearest, with ties to even`](t) {
        const values = [Infinity, -Infinity, 3.4e38, 1e-45, -1e-45];
        const expected = [infinity, 0x8000 | infinity, infinity, 0, 0x8000];
        for (let below = 0; below < infinity; below += below < 64 || below > infinity - 64 ? 1 : 7) {
          const step =
            decode(below + 1 < infinity ? below + 1 : below) - decode(below + 1 < infinity ? below : below - 1);
          const tie = Float32Array.of(decode(below) + step / 2);
          const beside = (offset: number) =>
            new Float32Array(new Int32Array(tie.buffer).map((bits) => bits + offset).buffer);
          const sign = below % 3 ? 1 : -1;
          values.push(...[decode(below), ...beside(-1), ...tie, ...beside(1)].map((size) => sign * size));
          expected.push(
            ...[below, below, below + (below % 2), below + 1].map((bits) => (sign < 0 ? 0x8000 : 0) | bits),
          );
        }
        const [nan, ...stored] = await convert(t, ["float32", dtype], [Number.NaN, ...values]);
        equal(decode(nan as number), Number.NaN, "a stored NaN");
        equal(stored, expected);
      },
    },
    [`kernels:${dtype}`],
  );
}

const SPECIALS = [0, -0, 1, 1e-45, -1e-40, 3.4e38, Infinity, -Infinity, Number.NaN].map(Math.fround);

export const castCases: Case[] = [
  ...topic(
    "kernel casts",
    {
      async "a float to an integer truncates and saturates, and NaN gives 0"(t) {
        for (const to of INTEGER_TYPES) {
          await checkCast(t, ["float32", to], FLOATS.map(Math.fround), (value) => saturate(to, value));
          const near = [2 ** 31 - 0.5, 2 ** 32 - 0.5, -(2 ** 31) - 0.5, 2 ** 53 + 2];
          await checkCast(t, ["float64", to], [...FLOATS, ...near], (value) => saturate(to, value));
        }
      },

      async "an integer to an integer wraps, extending by the source's sign"(t) {
        for (const from of INTEGER_TYPES) {
          for (const to of INTEGER_TYPES.filter((type) => type !== from)) {
            await checkCast(t, [from, to], edgesOf(from), (value) => wrap(to, value));
          }
        }
      },

      async "an integer to a float rounds once, to nearest even"(t) {
        for (const from of INTEGER_TYPES) {
          await checkCast(t, [from, "float32"], [...edgesOf(from), 16777219n, 33554435n], Number);
          await checkCast(t, [from, "float64"], edgesOf(from), Number);
        }
        // By way of float64 this would become a tie, and go down.
        const aboveTie = 2n ** 60n + 2n ** 36n + 1n;
        await checkCast(t, ["int64", "float32"], [aboveTie], () => 2 ** 60 + 2 ** 37);
        await checkCast(t, ["uint64", "float32"], [aboveTie * 8n], () => 2 ** 63 + 2 ** 40);
      },

      async "whatever is not zero is true, NaN and subnormals too"(t) {
        await checkCast(t, ["float32", "bool"], SPECIALS, (value) => Number(value !== 0));
        await checkCast(t, ["float64", "bool"], SPECIALS, (value) => Number(value !== 0));
        await checkCast(t, ["int32", "bool"], [0, 1, 256, -(2 ** 31)], (value) => Number(value !== 0));
        await checkCast(t, ["int64", "bool"], [0n, 2n ** 32n], (value) => Number(value !== 0n));
        await checkCast(t, ["bool", "float32"], [0, 1], Number);
      },

      async "a copy keeps NaN, infinities, subnormals and -0"(t) {
        equal(await convert(t, ["float32", "float32"], SPECIALS), SPECIALS);
        await checkCast(t, ["float32", "float64"], SPECIALS, Number);
        await checkCast(t, ["float64", "float32"], [...SPECIALS, 1e300, 1 + 2 ** -24, 1 + 3 * 2 ** -24], Math.fround);
      },

      async "bitcast keeps the bits"(t) {
        const toBits: Expectation = {
          name: "bitcast",
          compute: (a) => a.bitcast("uint32"),
          expected: (a) => new Uint32Array(Float32Array.of(a).buffer)[0] as number,
        };
        await checkExactly(t, ["float32", "uint32"], [[1], [-2.5], [3e38]], [toBits]);
        const fromBits: Expectation = { name: "bitcast", compute: (a) => a.bitcast("float32"), expected: () => -2.5 };
        await checkExactly(t, ["int32", "float32"], [[0xc0200000 | 0]], [fromBits]);
      },
    },
    ["kernels"],
  ),
  ...halfCases("float16"),
  ...halfCases("bfloat16"),
];
