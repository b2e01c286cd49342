import { loadGguf } from "@halyard/io";
import { expect, test } from "vitest";
import { bytesOf, contentsOf, device, fixture, refusal } from "./support.ts";

const ramp = (length) => Uint8Array.from({ length }, (_, index) => index);

test("every type that the gguf package writes loads, a quantised one as blocks of its own bytes", async () => {
  using file = await loadGguf(fixture("all.gguf"), { device });
  // The script notes the package's own table in the file.
  const [names, values, bytes] = ["names", "values", "bytes"].map((key) => file.metadata.get(`types.${key}`));
  expect([...file.tensors.keys()]).toEqual([...names, "größe"]);
  for (const [at, type] of names.entries()) {
    const tensor = file.tensors.get(type);
    expect(file.layouts.get(type)).toEqual({ type, shape: [2, 3 * values[at]] });
    expect(tensor.shape, type).toEqual(values[at] === 1 ? [2, 3] : [2, 3, bytes[at]]);
    expect(await device.stream.read(tensor.buffer), type).toEqual(ramp(6 * bytes[at]));
  }
  const dtypes = ["F32", "F16", "BF16", "F64", "I8", "I16", "I32", "I64", "Q4_K"].map(
    (type) => file.tensors.get(type).dtype,
  );
  expect(dtypes).toEqual(["float32", "float16", "bfloat16", "float64", "int8", "int16", "int32", "int64", "uint8"]);
});

test("metadata has every type of value", async () => {
  using file = await loadGguf(new Blob([bytesOf("all.gguf")]), { device, names: [] });
  expect(Object.fromEntries(file.metadata)).toMatchObject({
    ...{ uint8: 255, int8: -128, uint16: 65535, int16: -32768, uint32: 2 ** 32 - 1, int32: -(2 ** 31) },
    ...{ uint64: 2n ** 64n - 1n, int64: -(2n ** 63n), float32: 1.5, float64: 0.1, bool: true },
    tokens: ["\ufeff", "重み", ""],
    nested: [[1, 2], [3]],
  });
});

test("names choose tensors, progress counts their bytes, and an abort frees them", async () => {
  const calls = [];
  const options = { device, names: ["größe"], onProgress: (...args) => calls.push(args) };
  const expected = [
    "float32",
    [2, 2, 4],
    expect.arrayContaining([
      [
        [0, 1, 2, 3],
        [4, 5, 6, 7],
      ],
    ]),
  ];
  expect(await contentsOf(loadGguf(bytesOf("all.gguf"), options))).toEqual(new Map([["größe", expected]]));
  expect(calls).toEqual([
    [0, 64],
    [64, 64],
  ]);
  const stop = new AbortController();
  const onProgress = (loaded) => loaded > 0 && stop.abort("enough");
  await expect(loadGguf(fixture("all.gguf"), { device, signal: stop.signal, onProgress })).rejects.toBe("enough");
});

const u32 = (value) => new Uint8Array(Uint32Array.of(value).buffer);
const u64 = (value) => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
const text = (value) => [u64(Buffer.byteLength(value)), Buffer.from(value)];
const tensor = (name, sizes, type, offset) => [text(name), u32(sizes.length), sizes.map(u64), u32(type), u64(offset)];

function ggufWith({ version = 3, keys = [], tensors = [], counts = [tensors.length, keys.length], dataBytes = 32 }) {
  const header = Buffer.concat([Buffer.from("GGUF"), u32(version), counts.map(u64), keys, tensors].flat(Infinity));
  return new Uint8Array(Buffer.concat([header, new Uint8Array((-header.length & 31) + dataBytes)]));
}

const bytesArray = (length) => [u32(9), u32(0), u64(length), new Uint8Array(length)];

test("version 2 loads, and so does a header that is longer than the first read", async () => {
  const keys = [[text("long"), u32(8), text("a".repeat(20e6))]];
  using file = await loadGguf(ggufWith({ version: 2, keys, tensors: [tensor("a", [8], 0, 0)] }), { device });
  expect([file.metadata.get("long").length, file.tensors.get("a").shape]).toEqual([20e6, [8]]);
});

test("a type that is unknown is refused, or skipped", async () => {
  const bytes = ggufWith({ tensors: [tensor("fine", [1], 24, 0), tensor("new", [8], 99, 32)], dataBytes: 128 });
  await expect(loadGguf(bytes, { device })).rejects.toEqual(refusal("UNSUPPORTED", 'type 99.*"skip"'));
  using file = await loadGguf(bytes, { device, unsupported: "skip" });
  expect([[...file.tensors.keys()], [...file.layouts.keys()]]).toEqual([["fine"], ["fine"]]);
});

test.each([
  [{ version: 1 }, "UNSUPPORTED", "version 1"],
  [{ version: 3 << 24 }, "UNSUPPORTED", "big-endian"],
  [{ counts: [2n ** 60n, 0] }, "MALFORMED_FILE", "truncated"],
  [{ counts: [250_001, 0], dataBytes: 1e6 }, "LIMIT_EXCEEDED", "250001 tensors"],
  [{ keys: [[text("a"), u32(9), u32(0), u64(2n ** 62n)]] }, "MALFORMED_FILE", "truncated"],
  [{ keys: [[text("a"), bytesArray(4_000_001)]] }, "LIMIT_EXCEEDED", "GGUF values"],
  [{ keys: [[text("a"), u32(9), Array(1000).fill([u32(9), u64(1)])]] }, "LIMIT_EXCEEDED", "nesting"],
  [{ keys: [[text("a"), u32(13)]] }, "MALFORMED_FILE", "unknown type 13"],
  [{ keys: [0, 1].map(() => [text("a"), u32(4), u32(1)]) }, "MALFORMED_FILE", 'key "a" twice'],
  [{ keys: [[text("general.alignment"), u32(4), u32(0)]] }, "MALFORMED_FILE", "power of two"],
  [{ tensors: [tensor("a", [2 ** 30, 2 ** 30], 0, 0)] }, "MALFORMED_FILE", "truncated"],
  [{ tensors: [tensor("a", [0, 2n ** 63n], 0, 0)] }, "MALFORMED_FILE", "impossible"],
  [{ tensors: [tensor("a", [16], 8, 0)] }, "MALFORMED_FILE", "no whole blocks of 32"],
  [{ tensors: [tensor("a", [1], 0, 4)] }, "MALFORMED_FILE", "not aligned"],
  [{ tensors: [tensor("a", [1], 0, 0), tensor("b", [1], 0, 0)] }, "MALFORMED_FILE", '"b" overlaps'],
  [{ tensors: [tensor("a", [1], 0, 0), tensor("a", [1], 0, 0)] }, "MALFORMED_FILE", 'tensor "a" twice'],
  [{ tensors: [tensor("a", Array(9).fill(1), 0, 0)] }, "LIMIT_EXCEEDED", "9 dimensions"],
  [{}, "MALFORMED_FILE", "32 more bytes"],
])("header %# is refused", (parts, code, message) =>
  expect(loadGguf(ggufWith(parts), { device })).rejects.toEqual(refusal(code, message)),
);

test("a header past the limit is not read", async () => {
  const start = ggufWith({ keys: [[u64(100_000_001)]] });
  const blob = new Blob([start, ...Array(101).fill(new Blob([new Uint8Array(1e6)]))]);
  await expect(loadGguf(blob, { device })).rejects.toEqual(refusal("LIMIT_EXCEEDED", "bytes of GGUF header"));
});
