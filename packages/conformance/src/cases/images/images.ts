import { type Device, type ImageRegion, ResizableImage } from "@halyard/core";
import { PIXEL_LAYOUTS } from "@halyard/core/plugin";
import { check, equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { expectBytes, repeated, spoil } from "../../harness/probes.ts";
import { runsWgsl } from "../kernels/accuracy.ts";
import { FORMATS, makeNormal, Rows, randomImage } from "./host-image.ts";

const SIZE = [19, 7] as const;
const REGIONS: readonly ImageRegion[] = [
  { x: 0, y: 0, width: 19, height: 7 },
  { x: 3, y: 2, width: 5, height: 4 },
  { x: 18, y: 6, width: 1, height: 1 },
  { x: 0, y: 3, width: 19, height: 2 },
  { x: 4, y: 1, width: 0, height: 3 },
];

async function copyBetweenImages(t: CaseContext, from: Device, to: Device): Promise<void> {
  for (const format of FORMATS) {
    const source = randomImage(t, format, SIZE, from);
    for (const region of [undefined, ...REGIONS]) {
      const destination = randomImage(t, format, SIZE, to);
      t.random.pick([from, to]).stream.copyImage(source.image, destination.image, { region });
      destination.rows.set(region ?? source.whole, source.rows.of(region ?? source.whole));
      await destination.expectMatch("destination");
    }
  }
}

/** Copies each region out to a buffer, then other rows back in, at pitches and offsets that no API would like. */
async function copyThroughBuffers(t: CaseContext, bufferDevice: Device): Promise<void> {
  for (const format of FORMATS) {
    const { image, rows, expectMatch } = randomImage(t, format, SIZE);
    for (const [index, region] of REGIONS.entries()) {
      const rowBytes = region.width * PIXEL_LAYOUTS[format].bytes;
      const rowPitch = t.random.pick([undefined, rowBytes + 3, rowBytes + 4, 512]);
      const pitch = rowPitch ?? rowBytes;
      const memory = t.random.bytes(index + pitch * (region.height - 1) + rowBytes + 5);
      const [packed, corner] = [new Rows(memory.subarray(index), pitch, format), { ...region, x: 0, y: 0 }];
      const owner = t.buffer(memory, bufferDevice);
      const buffer = owner.subBuffer(index, packed.bytes.length - 5);

      t.device.stream.copyImage(image, buffer, { region, rowPitch });
      packed.set(corner, rows.of(region));
      await expectBytes(owner, memory, `${format} rows ${pitch} bytes apart from offset ${index}: byte`);

      memory.reverse();
      for (const row of packed.of(corner)) makeNormal(format, row);
      bufferDevice.stream.write(owner, memory);
      t.device.stream.copyImage(buffer, image, { region, rowPitch });
      rows.set(region, packed.of(corner));
      await expectMatch();
    }
  }
}

export const imageCases = topic("images", {
  async "a 10×10 r32float image reads as 400 packed bytes"(t) {
    using image = t.device.createImage({ width: 10, height: 10, format: "r32float" });
    const values = Float32Array.from({ length: 100 }, (_, index) => index / 4);
    image.write(values);
    equal(await image.read(), new Uint8Array(values.buffer), "the image");
  },

  async "every format keeps its pixels, at any size"(t) {
    for (const format of FORMATS) {
      for (const width of [1, 3, 64, 65, 257]) await randomImage(t, format, [width, 1 + (width % 5)]).expectMatch();
    }
  },

  async "a float image keeps the bits of NaNs, infinities, subnormals and -0"(t) {
    if (runsWgsl(t.device)) t.skip("WebGPU lets a copy to or from a texture change them");
    for (const format of FORMATS.filter((format) => format.endsWith("float"))) {
      const { image, rows, expectMatch } = randomImage(t, format, [257, 5]);
      const halves = [0, 0x8000, 1, 0x8001, 0x7c00, 0xfc00, 0x7c01, 0x7f80, 0xff80, 0x7fc0, 0xffff];
      const special = Uint16Array.from({ length: rows.bytes.length / 2 }, () => t.random.pick(halves));
      rows.bytes.set(new Uint8Array(special.buffer));
      image.write(rows.bytes);
      await expectMatch();
    }
  },

  async "a write takes a row pitch, and takes its data at the call"(t) {
    for (const format of FORMATS) {
      const { image, rows, whole, expectMatch } = randomImage(t, format, SIZE);
      const rowPitch = rows.rowPitch + 5;
      const padded = new Rows(t.random.bytes(rowPitch * SIZE[1] - 5), rowPitch, format);
      for (const row of padded.of(whole)) makeNormal(format, row);
      rows.set(whole, padded.of(whole));
      const stream = t.stream();
      const release = t.hold(stream);
      image.write(padded.bytes, { rowPitch, stream });
      padded.bytes.fill(0);
      release();
      await expectMatch();
    }
  },

  async "clear gives zeros, in program order"(t) {
    for (const format of FORMATS) {
      const { image, rows } = randomImage(t, format, SIZE);
      const stream = t.stream();
      const release = t.hold(stream);
      const before = image.read({ stream });
      image.clear();
      const after = image.read({ stream: t.stream() });
      image.dispose();
      release();
      equal(await Promise.all([before, after]), [rows.bytes, repeated(0, rows.bytes.length)], "the two reads");
    }
  },

  async "a mapping has a row pitch, and is exclusive"(t) {
    for (const format of FORMATS) {
      const { image, rows, whole, expectMatch } = randomImage(t, format, SIZE);
      for (const mode of ["read", "write", "read-write"] as const) {
        using mapping = await image.map(mode);
        check(mapping.rowPitch >= rows.rowPitch, "the row pitch holds a row");
        const mapped = new Rows(mapping.bytes, mapping.rowPitch, format);
        if (mode !== "write") equal(mapped.of(whole), rows.of(whole), "the mapped rows");
        if (mode !== "read") {
          rows.bytes.set(makeNormal(format, t.random.bytes(rows.bytes.length)));
          mapped.set(whole, rows.of(whole));
        }
        throwsCode("MAPPED", () => image.clear());
        await rejectsCode("MAPPED", image.read());
        await rejectsCode("MAPPED", image.map("read"));
      }
      await expectMatch();
    }
  },

  "a region is copied between images": (t) => copyBetweenImages(t, t.device, t.device),
  "a region is copied to and from a buffer at any pitch and offset": (t) => copyThroughBuffers(t, t.device),

  async "a region is copied between the images of two devices"(t) {
    await copyBetweenImages(t, t.device, await t.second());
    await copyBetweenImages(t, await t.second(), t.device);
  },

  "a region is copied to and from another device's buffer": async (t) => copyThroughBuffers(t, await t.second()),

  async "a bad copy or write is refused and changes nothing"(t) {
    const { stream } = t.device;
    const { image, expectMatch } = randomImage(t, "r32float", [4, 4]);
    const twin = randomImage(t, "r32float", [4, 4]).image;
    const region = { x: 2, y: 0, width: 3, height: 1 };
    throwsCode("OUT_OF_RANGE", () => stream.copyImage(twin, image, { region }), 4);
    throwsCode("INVALID_ARGUMENT", () => stream.copyImage(randomImage(t, "rgba8unorm", [4, 4]).image, image));
    throwsCode("INVALID_ARGUMENT", () => stream.copyImage(t.buffer(64), t.buffer(64)));
    throwsCode("INVALID_ARGUMENT", () => stream.copyImage(t.buffer(64), image, { rowPitch: 15 }), 15, 16);
    throwsCode(["OUT_OF_RANGE", "INVALID_ARGUMENT"], () => stream.copyImage(t.buffer(63), image), 63, 64);
    throwsCode(["OUT_OF_RANGE", "INVALID_ARGUMENT"], () => image.write(new Uint8Array(63)), 63, 64);
    await expectMatch();
    image.dispose();
    throwsCode("DISPOSED", () => image.clear());
    throwsCode("DISPOSED", () => stream.copyImage(image, twin));
  },

  async "a side may be maxImageSide, but not one more"(t) {
    const { maxImageSide } = t.device.info.limits;
    const past = maxImageSide + 1;
    for (const [width, height] of [[past, 1] as const, [1, past] as const]) {
      const create = () => t.device.createImage({ width, height, format: "r32float" });
      throwsCode("LIMIT_EXCEEDED", create, maxImageSide, past);
    }
    await randomImage(t, "rgba8unorm", [Math.min(maxImageSide, 2 ** 20), 1]).expectMatch();
  },

  async "a mark spreads through images, and clears on a whole write"(t) {
    const { stream } = t.device;
    const [first, second] = [randomImage(t, "r32float", [4, 4]), randomImage(t, "r32float", [4, 4])];
    const buffer = t.buffer(64);
    await spoil(first.image);
    stream.copyImage(first.image, second.image);
    stream.copyImage(second.image, buffer);
    stream.copyImage(t.buffer(repeated(0, 4)), first.image, { region: { x: 0, y: 0, width: 1, height: 1 } });
    for (const read of [() => first.image.read(), () => second.image.read(), () => stream.read(buffer)]) {
      await rejectsCode("EXECUTION_FAILED", read());
    }
    first.image.write(first.rows.bytes);
    second.image.clear();
    second.rows.bytes.fill(0);
    await Promise.all([first.expectMatch(), second.expectMatch(), stream.synchronize().catch(() => {})]);
  },

  async "a resizable image alternates 896×112 and 1792×56 with no allocation after warm-up"(t) {
    using storage = new ResizableImage(t.device, "rgba8unorm");
    equal(t.device.memoryStats().liveAllocations, 0, "liveAllocations before use");
    const natives = new Set<unknown>();
    const reserved = new Set<number>();
    for (let round = 0; round < 8; round++) {
      const [width, height] = round % 2 === 0 ? [896, 112] : [1792, 56];
      const image = storage.resize(width, height);
      equal([image.width, image.height], [width, height], "[width, height]");
      const data = t.random.bytes(width * height * 4);
      image.write(data);
      equal(await image.read(), data, `the image in round ${round}`);
      await t.device.synchronize();
      if (round < 4) continue;
      natives.add((image.native as { handle?: unknown }).handle ?? image.native);
      reserved.add(t.device.memoryStats().reservedBytes);
    }
    equal([natives.size, reserved.size], [1, 1], "the numbers of different [handles, reservedBytes]");
  },

  async "a resizable image ends the earlier one, has the new bounds, and moves to another device"(t) {
    using storage = new ResizableImage(t.device, "r32float");
    const large = storage.resize(8, 8);
    const small = storage.resize(2, 3);
    throwsCode("DISPOSED", () => large.clear());
    const region = { x: 2, y: 0, width: 1, height: 1 };
    throwsCode("OUT_OF_RANGE", () => t.device.stream.copyImage(small, t.buffer(4), { region }));
    const source = randomImage(t, "r32float", [2, 3]);
    for (const device of [t.device, await t.second()]) {
      const image = storage.resize(2, 3, { device });
      device.stream.copyImage(source.image, image);
      check(image.device === device, "the image is on the device asked for");
      equal(await image.read(), source.rows.bytes, "the image");
    }
  },
});
