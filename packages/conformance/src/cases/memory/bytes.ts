import type { DeviceBuffer } from "@halyard/core";
import { check, equal } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { expectBytes, fillWithPattern, MIB, ramp, repeated } from "../../harness/probes.ts";

const OFFSETS = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const LENGTHS = [0, 1, 2, 3, 4, 5, 31, 32, 33, 65_537];

/**
 * Calls `change` for a range of each offset and length, with the same range of a copy on the host. The ranges lie
 * apart in one buffer of random bytes, so a single read checks them and all their neighbours.
 */
async function sweep(
  t: CaseContext,
  lengths: readonly number[],
  change: (range: DeviceBuffer, expected: Uint8Array) => void | Promise<void>,
): Promise<void> {
  let end = 16;
  const cells = lengths.flatMap((length) =>
    OFFSETS.map((offset) => {
      const start = end;
      end += Math.ceil((length + 24) / 16) * 16;
      return { start, end, offset, length };
    }),
  );
  const expected = t.random.bytes(end);
  const buffer = t.buffer(expected);
  for (const { start, offset, length } of cells) {
    await change(buffer.subBuffer(start + offset, length), expected.subarray(start + offset, start + offset + length));
  }
  const actual = await t.device.stream.read(buffer);
  for (const { start, end, offset, length } of cells) {
    const what = `the memory around ${length} bytes at offset ${offset}: byte`;
    equal(actual.subarray(start, end), expected.subarray(start, end), what);
  }
  equal(actual.subarray(0, 16), expected.subarray(0, 16), "the memory before the first range: byte");
}

export const byteCases = topic("bytes", {
  async "six bytes written into eight leave the last two"(t) {
    const buffer = t.buffer(repeated(0xff, 8));
    t.device.stream.write(buffer, Uint16Array.of(0, 1, 2));
    await expectBytes(buffer, [0, 0, 1, 0, 2, 0, 0xff, 0xff]);
  },

  async "five bytes are read at offset three"(t) {
    await expectBytes(t.buffer(ramp(16)).subBuffer(3, 5), [3, 4, 5, 6, 7]);
  },

  async "buffers of 0, 1, 2, 3 and 12 bytes round-trip"(t) {
    for (const byteLength of [0, 1, 2, 3, 12]) {
      const data = t.random.bytes(byteLength);
      const [buffer, copy] = [t.buffer(data), t.buffer(byteLength)];
      equal(buffer.byteLength, byteLength, "byteLength");
      t.device.stream.copy(buffer, copy);
      await expectBytes(copy, data, `the copy of ${byteLength} bytes`);
    }
  },

  "writes take every offset and length": (t) =>
    sweep(t, LENGTHS, (range, expected) => {
      expected.set(t.random.bytes(expected.length));
      t.device.stream.write(range, expected);
    }),

  async "reads take every offset and length"(t) {
    const reads: [Promise<Uint8Array>, Uint8Array][] = [];
    await sweep(t, LENGTHS, (range, expected) => void reads.push([t.device.stream.read(range), expected]));
    for (const [read, expected] of reads) equal(await read, expected, `a read of ${expected.length} bytes: byte`);
  },

  async "copies take every pair of offsets and every length"(t) {
    const data = t.random.bytes(65_537 + 8);
    const source = t.buffer(data);
    for (const from of OFFSETS) {
      await sweep(t, LENGTHS, (range, expected) => {
        expected.set(data.subarray(from, from + expected.length));
        t.device.stream.copy(source.subBuffer(from, expected.length), range);
      });
    }
  },

  async "fills take every offset and length"(t) {
    for (const byte of [0, 0xa7]) {
      await sweep(t, LENGTHS, (range, expected) => {
        expected.fill(byte);
        t.device.stream.fill(range, byte);
      });
    }
  },

  async "patterns of 1, 2, 4 and 8 bytes start at the range's first byte"(t) {
    for (const size of [1, 2, 4, 8]) {
      const lengths = [0, 1, 2, 3, 5, 33, 8193].map((count) => count * size);
      await sweep(t, lengths, (range, expected) => {
        const pattern = t.random.bytes(size);
        fillWithPattern(expected, pattern);
        t.device.stream.fill(range, pattern);
        pattern.fill(0);
      });
    }
  },

  "maps take every offset and length": (t) =>
    sweep(t, [0, 1, 3, 33], async (range, expected) => {
      const mode = t.random.pick(["write", "read-write"] as const);
      using mapping = await range.map(mode);
      if (mode === "read-write") equal(mapping.bytes, expected, "the mapping");
      expected.set(t.random.bytes(expected.length));
      mapping.bytes.set(expected);
    }),

  async "neighbouring ranges keep each other's bytes, whatever streams change them"(t) {
    const streams = [t.device.stream, t.stream(), t.stream()];
    const [buffer, source] = [t.buffer(48), t.buffer(ramp(48))];
    for (const index of t.random.shuffled([...ramp(48)])) {
      const [stream, range] = [t.random.pick(streams), buffer.subBuffer(index, 1)];
      if (index % 3 === 0) stream.fill(range, index);
      else if (index % 3 === 1) stream.write(range, Uint8Array.of(index));
      else stream.copy(source.subBuffer(index, 1), range);
    }
    await expectBytes(buffer, ramp(48));
  },

  async "a copy within one buffer acts as copyWithin"(t) {
    const ranges: [from: number, to: number, length: number][] = [
      [0, 32, 32],
      [35, 1, 29],
      [0, 1, 63],
      [1, 0, 63],
      [4, 8, 40],
      [8, 4, 40],
      [7, 7, 20],
      [0, 5, 5],
      [3, 40_000, 200_001],
      [40_000, 3, 200_001],
    ];
    for (const [from, to, length] of ranges) {
      const expected = t.random.bytes(Math.max(from, to) + length + 3);
      using buffer = t.buffer(expected);
      t.device.stream.copy(buffer.subBuffer(from, length), buffer.subBuffer(to, length));
      await expectBytes(buffer, expected.copyWithin(to, from, from + length), `${length} bytes from ${from} to ${to}`);
    }
  },

  async "a write takes its data at the call"(t) {
    for (const byteLength of [4, 1001, MIB + 1]) {
      for (const held of [false, true]) {
        using buffer = t.buffer(byteLength);
        const release = held ? t.hold(t.device.stream) : undefined;
        const data = repeated(1, byteLength);
        t.device.stream.write(buffer, data);
        data.fill(2);
        release?.();
        await expectBytes(buffer, 1);
      }
    }
  },

  async "a write takes any view, at its own offset"(t) {
    const memory = ramp(64).buffer;
    const views = [new DataView(memory, 3, 9), new Float64Array(memory, 8, 2), new Int16Array(memory, 6, 3)];
    for (const view of views) {
      await expectBytes(t.buffer(view), ramp(64).subarray(view.byteOffset, view.byteOffset + view.byteLength));
    }
  },

  async "a read fills the caller's array and nothing around it"(t) {
    const memory = repeated(0xff, 16);
    const result = await t.device.stream.read(t.buffer(ramp(6)), new Uint16Array(memory.buffer, 2, 3));
    check(result.buffer === memory.buffer, "the result is a view of `into`");
    equal([result.byteOffset, result.byteLength], [2, 6], "the result's [byteOffset, byteLength]");
    equal(memory, [0xff, 0xff, ...ramp(6), ...repeated(0xff, 8)], "the array");
  },

  async "a read's result is the caller's to keep and to change"(t) {
    const buffer = t.buffer(ramp(256));
    const first = await t.device.stream.read(buffer);
    t.device.stream.fill(buffer, 9);
    (await t.device.stream.read(buffer)).fill(0);
    equal(first, ramp(256), "the earlier result");
    await expectBytes(buffer, 9);
  },

  async "transfers take views of shared memory"(t) {
    if (typeof SharedArrayBuffer === "undefined") t.skip("this page has no SharedArrayBuffer");
    const shared = new Uint8Array(new SharedArrayBuffer(600));
    shared.set(ramp(256), 1);
    await t.device.stream.read(t.buffer(shared.subarray(1, 257)), shared.subarray(303, 559));
    equal(shared.subarray(302, 560), [0, ...ramp(256), 0], "the shared array");
  },

  async "large transfers arrive whole"(t) {
    const data = t.random.bytes(9 * MIB + 3);
    const copy = t.buffer(data.length + 1).subBuffer(1);
    t.device.stream.copy(t.buffer(data), copy);
    await expectBytes(copy, data);
  },
});
