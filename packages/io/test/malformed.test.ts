import { gzipSync } from "node:zlib";
import { HalyardError } from "@halyard/core";
import { listSafetensors, loadGguf, loadNpy, loadNpz, loadSafetensors } from "@halyard/io";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bytesOf, contentsOf, device, EVERYTHING, npyWith, refusal, safetensorsWith } from "./support.ts";

const LOADERS = {
  "version-1.npy": loadNpy,
  "stored.npz": loadNpz,
  "compressed.npz": loadNpz,
  "all.safetensors": loadSafetensors,
  "all.gguf": loadGguf,
};
const utf8 = (text) => new TextEncoder().encode(text);

/** Nothing here may take more memory than the small files hold. */
async function refuses(load, bytes, code, text) {
  await expect(load(bytes, { device })).rejects.toEqual(refusal(code, text));
  expect(device.memoryStats().peakUsedBytes).toBeLessThan(2 ** 16);
}

describe.each(Object.entries(LOADERS))("in place of %s", (name, load) => {
  test.each([
    ["Git LFS pointer", utf8("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12345\n")],
    ["web page", utf8("\n<!DOCTYPE html><title>404</title>")],
    ["empty", new Uint8Array()],
    ["gzip", gzipSync(bytesOf(name))],
  ])("a file is named for what it is: %s", (text, bytes) => refuses(load, bytes, "MALFORMED_FILE", text));

  test("another of our formats points to its loader", async () => {
    for (const [other, loader] of Object.entries(LOADERS)) {
      if (loader !== load) await refuses(load, bytesOf(other), "MALFORMED_FILE", loader.name.replace(/\d+$/, ""));
    }
  });

  test("a truncated copy says so", async () => {
    const bytes = bytesOf(name);
    for (let length = 2; length < bytes.length; length += Math.ceil(length / 20)) {
      await refuses(load, bytes.subarray(0, length), "MALFORMED_FILE", "truncated");
    }
    await refuses(load, bytes.subarray(0, -1), "MALFORMED_FILE", "truncated");
  });

  test("a mutated copy loads, or is refused with a HalyardError", async () => {
    const original = bytesOf(name);
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 255, ...utf8("09{}[]()'\":,-.e\\")));
    const edits = fc.array(fc.tuple(fc.noBias(fc.nat(original.length)), fc.nat(2), fc.array(byte, { maxLength: 2 })), {
      minLength: 1,
      maxLength: 3,
    });
    const property = fc.asyncProperty(edits, fc.boolean(), async (list, inPlace) => {
      const bytes = [...original];
      for (const [at, removed, added] of list) bytes.splice(at, inPlace ? added.length : removed, ...added);
      const loaded = await load(Uint8Array.from(bytes), { device }).catch((error) => {
        expect(error).toBeInstanceOf(HalyardError);
        expect(["MALFORMED_FILE", "UNSUPPORTED", "LIMIT_EXCEEDED"]).toContain(error.code);
      });
      // An archive has checksums, so whatever comes out of one is right.
      if (loaded && load === loadNpz)
        for (const value of (await contentsOf(loaded)).values())
          expect(EVERYTHING.map(([, each]) => each)).toContainEqual(value);
      loaded?.dispose();
      expect(device.liveAllocations()).toEqual([]);
    });
    await fc.assert(property, { seed: 7, numRuns: load === loadNpz ? 100 : 400 });
  });
});

const dict = (shape, more = "") => `{'descr': '|u1', 'fortran_order': False, 'shape': ${shape}${more}}`;

test.each([
  [dict(`(${2n ** 60n},)`), "MALFORMED_FILE", "truncated: uint8 of shape \\(1152921504606846976\\)"],
  [dict("(0,)"), "MALFORMED_FILE", "1 more bytes follow"],
  [dict("(-1,)"), "MALFORMED_FILE", "shape"],
  [dict("(1,)", ", 'shape': (1,)"), "MALFORMED_FILE", "no Python literal"],
  [dict("__import__('os').getcwd()"), "MALFORMED_FILE", "no Python literal"],
  ["{'descr': '|u1', 'shape': ()}", "MALFORMED_FILE", "no dict of"],
  [dict("()").replace("|u1", "zz"), "MALFORMED_FILE", "no NumPy dtype"],
  [dict(`(${"1,".repeat(9)})`), "LIMIT_EXCEEDED", "9 dimensions .* 8"],
  [dict("(".repeat(100_000)), "LIMIT_EXCEEDED", "nesting"],
  [dict("()").padEnd(2 ** 20 + 1), "LIMIT_EXCEEDED", "1048577 bytes"],
])(".npy header %# is refused", (header, code, text) => refuses(loadNpy, npyWith(header, [0]), code, text));

const entry = (shape, start, end) => ({ dtype: "U8", shape, data_offsets: [start, end] });
const one = JSON.stringify(entry([1], 0, 1));

test.each([
  [`{"a":{"dtype":"F32","shape":[${2n ** 60n}],"data_offsets":[0,1]}}`, "MALFORMED_FILE", "shape"],
  [{ a: entry([2 ** 30, 2 ** 30], 0, 1) }, "MALFORMED_FILE", "takes 1152921504606846976 bytes"],
  [{ a: entry([2 ** 40], 0, 2 ** 40) }, "MALFORMED_FILE", "truncated"],
  [{ a: entry([1], 0, 1), b: entry([1], 0, 1) }, "MALFORMED_FILE", '"b" overlaps'],
  [{ a: entry([0], 1, 1) }, "MALFORMED_FILE", "gap"],
  [{}, "MALFORMED_FILE", "1 more bytes"],
  [{ a: entry([1], 1, 0) }, "MALFORMED_FILE", "data_offsets"],
  [{ a: entry([1], 0, 1), __metadata__: { n: 1 } }, "MALFORMED_FILE", "strings"],
  [`{"a":${one},"\\u0061":${one}}`, "MALFORMED_FILE", 'key "a" twice'],
  [`{"${"a".repeat(1e6)}"${"{:}".repeat(1e6)}`, "MALFORMED_FILE", "not JSON"],
  ["{nope}", "MALFORMED_FILE", "not JSON"],
  [{ a: entry(Array(9).fill(1), 0, 1) }, "LIMIT_EXCEEDED", "9 dimensions"],
  [`{"a":${"[".repeat(100_000)}`, "LIMIT_EXCEEDED", "nesting"],
  [`{${Array.from({ length: 250_001 }, (_, index) => `"${index}":0`)}}`, "LIMIT_EXCEEDED", "250001 tensors"],
])("safetensors header %# is refused", (header, code, text) =>
  refuses(loadSafetensors, safetensorsWith(header, [0]), code, text),
);

test("a safetensors header past the format's limit is not read", async () => {
  const start = safetensorsWith("{");
  new DataView(start.buffer).setUint32(0, 100_000_001, true);
  const blob = new Blob([start, ...Array(101).fill(new Blob([new Uint8Array(1e6)]))]);
  await expect(listSafetensors(blob)).rejects.toEqual(refusal("LIMIT_EXCEEDED", "100000001 bytes"));
});

test("an index cannot name a shard outside its folder, or one without the tensor", async () => {
  const resolveShard = () => bytesOf("model-1.safetensors");
  const list = (shard) => listSafetensors(utf8(JSON.stringify({ weight_map: { a: shard } })), { resolveShard });
  for (const shard of ["../x", "a/../../x", "/x", "..\\x", "C:x", "", "x\0", 5]) {
    await expect(list(shard)).rejects.toEqual(refusal("MALFORMED_FILE", "inside the index's folder"));
  }
  await expect(list("parts/x")).rejects.toEqual(refusal("MALFORMED_FILE", '"a" in parts/x, which lacks it'));
  await expect(listSafetensors(utf8('{"hidden_size": 8}'))).rejects.toEqual(refusal("MALFORMED_FILE", "weight_map"));
});

test("an archive with a changed value, or a size that its data cannot hold, is refused", async () => {
  const changed = Buffer.from(bytesOf("stored.npz"));
  changed[changed.indexOf("PK\x03\x04", 4) - 1] ^= 1;
  await refuses(loadNpz, changed, "MALFORMED_FILE", /"bool.npy".*damaged/);
  const inflated = Buffer.from(bytesOf("compressed.npz"));
  inflated.writeUInt32LE(2 ** 30, inflated.indexOf("PK\x01\x02") + 24);
  await refuses(loadNpz, inflated, "MALFORMED_FILE", "claims 1073741824 bytes");
});
