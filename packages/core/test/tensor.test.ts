// The ways in which core gets a tensor operation done on devices that lack something, on a test double.

import { inspect } from "node:util";
import { dtypeInfo, Tensor } from "@halyard/core";
import { DTYPES, hostArrayType } from "@halyard/core/plugin";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openDouble } from "./doubles/backend.ts";

const NARROW = DTYPES.filter((dtype) => dtypeInfo(dtype).bytes < 8);

test("console.log shows the dtype, the layout and the device", async () => {
  await using device = await openDouble();
  const tensor = Tensor.zeros([2, 3], { device, dtype: "int8" });
  expect(inspect(tensor)).toBe(`Tensor(int8 [2, 3], ${device.name})`);
  const transposed = tensor.permute([1, 0]);
  tensor.dispose();
  expect(inspect(transposed)).toBe(`Tensor(int8 [3, 2], strides [1, 3], ${device.name}, disposed)`);
});

test.each(DTYPES)("casts of %s by a kernel and on the host agree, on bits near every tie", async (from) => {
  await using onDevice = await openDouble({ delay: undefined });
  await using onHost = await openDouble({ delay: undefined, kernelDTypes: [] });
  // Sparse bit patterns, and their negations, fall on ties and just beside them.
  const sparse = fc
    .tuple(fc.array(fc.nat(63), { maxLength: 5 }), fc.nat(2047), fc.nat(3))
    .map(([set, exponent, form]) => {
      const bits = set.reduce((sum, bit) => sum | (1n << BigInt(bit)), 0n);
      return [bits, -bits, bits ^ (BigInt(exponent) << 52n), bits ^ (BigInt(1000 + (exponent % 48)) << 52n)][form];
    });
  const bytes = BigUint64Array.from(fc.sample(sparse, { seed: 4, numRuns: 600 }));
  const data = new (hostArrayType(from))(bytes.buffer, 0, 600);
  const sources = [onDevice, onHost].map((device) => Tensor.from(data, { device, dtype: from }));
  for (const to of DTYPES) {
    const [byKernel, byHost] = await Promise.all(sources.map((source) => source.astype(to).toArray()));
    expect(byKernel, `to ${to}`).toEqual(byHost);
  }
  expect([onDevice.native.calls.launch, onHost.native.calls.launch]).toEqual([12, undefined]);
});

test.each([
  ["in pieces of 64 bytes", { limits: { maxKernelArgumentBytes: 64 } }],
  ["with no 64-bit kernels", { kernelDTypes: NARROW }],
  ["with no kernels", { kernelDTypes: [] }],
])("a permuted copy of rank 8 is exact %s", async (_, options) => {
  await using device = await openDouble({ delay: undefined, ...options });
  const values = BigInt64Array.from({ length: 256 }, (_, index) => 2n ** 53n + BigInt(index));
  const source = Tensor.from(values, { device, shape: Array(8).fill(2) });
  const bitReversed = (index) => Number.parseInt([...index.toString(2).padStart(8, "0")].reverse().join(""), 2);
  expect(await source.permute([7, 6, 5, 4, 3, 2, 1, 0]).read()).toEqual(
    values.map((_, index) => values[bitReversed(index)]),
  );
  expect(device.native.breaches).toEqual([]);
});

test("a strided tensor that takes most of the memory is still written and read", async () => {
  await using device = await openDouble({ delay: undefined }, { memoryLimit: 32 * 2 ** 20 });
  const rows = Tensor.empty([3, 1_500_001], { device, dtype: "uint32" }).slice(1, 1);
  const values = Uint32Array.from({ length: rows.size }, (_, index) => index);
  expect((await rows.write(values).read()).findIndex((value, index) => value !== index)).toBe(-1);
});

test("an array or a stream in place of the options, and `new`, are refused", async () => {
  await using device = await openDouble();
  const tensor = Tensor.zeros([1], { device });
  await expect(tensor.read(new Float32Array(1))).rejects.toThrow(
    "options must be a plain object, but is a Float32Array",
  );
  expect(() => tensor.fill(0, device.stream)).toThrow("but is a Stream");
  expect(() => new Tensor([1, 2])).toThrow("made by Tensor.from");
  expect(() => device.stream.fill(tensor, 0)).toThrow("tensor.buffer");
});
