import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDevice } from "@halyard/core";
import "@halyard/cpu";
import { afterAll, afterEach, expect } from "vitest";

/** A device on which every test must leave nothing behind. */
export const device = await openDevice("cpu");
export const folder = mkdtempSync(join(tmpdir(), "halyard-io-"));
afterEach(() => expect(device.liveAllocations()).toEqual([]));
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await device.close();
});

export const fixture = (name) => join(import.meta.dirname, "fixtures", name);
export const bytesOf = (name) => new Uint8Array(readFileSync(fixture(name)));
export const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringMatching(text) });

/** The dtype, shape and values of each tensor of a file, which it disposes. */
export async function contentsOf(loading) {
  using file = await loading;
  const read = async ([name, tensor]) => [name, [tensor.dtype, tensor.shape, await tensor.toArray()]];
  return new Map(await Promise.all([...file.tensors].map(read)));
}

const integers = (min, max, of = Number) => [[min, 1, 2].map(of), [3, 4, max].map(of)];
export const FLOATS = [
  [-0, 1.5, -2.25],
  [Infinity, Number.NaN, 2 ** -24],
];

/** What fixtures/make.py gives each dtype. */
export const SAMPLES = Object.entries({
  bool: [
    [true, false, false],
    [true, true, false],
  ],
  int8: integers(-128, 127),
  int16: integers(-32768, 32767),
  int32: integers(-(2 ** 31), 2 ** 31 - 1),
  int64: integers(-(2n ** 63n), 2n ** 63n - 1n, BigInt),
  uint8: integers(0, 255),
  uint16: integers(0, 65535),
  uint32: integers(0, 2 ** 32 - 1),
  uint64: integers(0, 2n ** 64n - 1n, BigInt),
  float16: FLOATS,
  float32: FLOATS,
  float64: FLOATS,
}).map(([dtype, values]) => [dtype, [dtype, [2, 3], values]]);

export const EVERYTHING = [
  ...SAMPLES,
  ...["größe", "重み 🙂", "__proto__", " a/../b.npy", ""].map((name, index) => [name, ["uint8", [1], [index]]]),
  ["scalar", ["float64", [], 2.5]],
  ["empty", ["float32", [2, 0], [[], []]]],
];
export const BFLOAT16 = ["bfloat16", ["bfloat16", [2, 3], FLOATS]];

const utf8 = (text) => new TextEncoder().encode(text);

/** A .npy file of version 2 with any header. */
export function npyWith(header, data = []) {
  const text = utf8(header);
  return new Uint8Array(
    Buffer.concat([
      Buffer.from("\x93NUMPY\x02\x00", "latin1"),
      new Uint8Array(Uint32Array.of(text.length).buffer),
      text,
      Uint8Array.from(data),
    ]),
  );
}

/** A safetensors file with any header. */
export function safetensorsWith(header, data = []) {
  const text = utf8(typeof header === "string" ? header : JSON.stringify(header));
  return new Uint8Array(
    Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(text.length)).buffer), text, Uint8Array.from(data)]),
  );
}
