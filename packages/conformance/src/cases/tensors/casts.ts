import { type DType, dtypeInfo, Tensor } from "@halyard/core";
import { DTYPES } from "@halyard/core/plugin";
import { equal, Mismatch } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { bytesOf } from "../../harness/probes.ts";
import type { Random } from "../../harness/random.ts";
import { castBits, decode, encode } from "../../model/exact-cast.ts";

/** Powers of two near which some dtype begins, ends, turns subnormal or runs out of precision. */
const EDGE_EXPONENTS = [
  ...[-1074, -1022, -150, -149, -134, -133, -127, -126, -25, -24, -15, -14, -1],
  ...[0, 6, 7, 8, 11, 14, 15, 16, 23, 24, 30, 31, 32, 53, 62, 63, 64, 127, 128, 1023],
];

/** From 1 to 2, times 2^53: for each float's precision, ties that round down, up, and up into the next power. */
const EDGE_MAGNITUDES = [1n << 53n, 3n << 52n].concat(
  [8n, 11n, 24n, 53n].flatMap((precision) => {
    const half = 1n << (53n - precision);
    return [(1n << 53n) + half, (1n << 53n) + 3n * half, (1n << 54n) - half];
  }),
);

/** The nearest element to each edge, with both its neighbours: they are what rounding twice gets wrong. */
function samples(dtype: DType, random: Random): bigint[] {
  if (dtype === "bool") return [0n, 1n, 1n, 0n, 1n];
  const found = new Set<bigint>();
  const addAround = (middle: bigint) => {
    for (const step of [-1n, 0n, 1n]) found.add(BigInt.asUintN(dtypeInfo(dtype).bits, middle + step));
  };
  for (const negative of [false, true]) {
    for (const magnitude of [0n, "infinity", "nan"] as const) {
      addAround(encode(dtype, { negative, magnitude, exponent: 0 }));
    }
    for (const exponent of EDGE_EXPONENTS) {
      for (const magnitude of EDGE_MAGNITUDES) {
        addAround(encode(dtype, { negative, magnitude, exponent: exponent - 53 }));
      }
    }
  }
  for (const bits of new BigUint64Array(random.bytes(800).buffer)) addAround(bits);
  return [...found];
}

function pack(elements: readonly bigint[], dtype: DType): Uint8Array {
  const { bytes } = dtypeInfo(dtype);
  return bytesOf(BigUint64Array.from(elements)).filter((_, index) => index % 8 < bytes);
}

function unpack(packed: Uint8Array, dtype: DType): BigUint64Array {
  const { bytes } = dtypeInfo(dtype);
  const elements = new BigUint64Array(packed.length / bytes);
  const wide = bytesOf(elements);
  for (const [index, byte] of packed.entries()) wide[8 * Math.floor(index / bytes) + (index % bytes)] = byte;
  return elements;
}

async function castToEveryDType(t: CaseContext, from: DType): Promise<void> {
  const elements = samples(from, t.random);
  const source = Tensor.fromBuffer(t.buffer(pack(elements, from)), { dtype: from, shape: [elements.length] });
  const results = await Promise.all(DTYPES.map((to) => t.own(source.astype(to)).read()));
  for (const [position, to] of DTYPES.entries()) {
    const actual = unpack(bytesOf(results[position] as ArrayBufferView), to);
    equal(actual.length, elements.length, `the number of ${to} elements`);
    for (const [index, element] of elements.entries()) {
      const [got, expected] = [actual[index] as bigint, castBits(from, to, element)];
      if (got === expected || [got, expected].every((bits) => decode(to, bits).magnitude === "nan")) continue;
      const [given, wrong, right] = [element, got, expected].map((bits) => `0x${bits.toString(16)}`);
      throw new Mismatch(`the ${from} with the bits ${given} became the ${to} ${wrong}, but should be ${right}`);
    }
  }
}

export const castCases = topic("casts", {
  ...Object.fromEntries(
    DTYPES.map((from) => [`${from} to every dtype is exact`, (t: CaseContext) => castToEveryDType(t, from)]),
  ),

  async "float16 rounds once, to nearest and ties to even"({ device }) {
    const [values, bits] = [
      [2 ** -25, 2049, 2051, 65_519, 65_520],
      [0x0000, 0x6800, 0x6802, 0x7bff, 0x7c00],
    ];
    using singles = Tensor.from(values, { device, dtype: "float32" });
    using cast = singles.astype("float16");
    equal(await cast.read(), bits, "the cast float32 values");
    const pastATie = 1 + 2 ** -11 + 2 ** -30;
    using converted = Tensor.from([...values, pastATie], { device, dtype: "float16" });
    equal(await converted.read(), [...bits, 0x3c01], "the converted numbers");
    equal(await cast.fill(pastATie).read(), Array(5).fill(0x3c01), "the filled tensor");
  },

  async "a cast follows its source's strides"({ device }) {
    using tensor = Tensor.from([0.5, -1.5, 300, 4, -0, 6.9, 7], { device, dtype: "float32" });
    const view = tensor.slice(0, 1).reshape([2, 3]).permute([1, 0]);
    using bytes = view.astype("uint8");
    using wide = view.slice(1, 0, 1).broadcastTo([3, 2]).astype("float64");
    equal(await bytes.read(), [0, 0, 255, 6, 4, 7], "the uint8 tensor");
    equal(await wide.read(), [-1.5, -1.5, 300, 300, 4, 4], "the float64 tensor");
  },
});
