import { test } from "node:test";
import { openDevice } from "@halyard/core";
import { kernel, output } from "@halyard/core/kernel";
import "@halyard/cpu-native";
import { expect } from "chai";
import sharp from "sharp";
import { decode, encodePng } from "../../src/sharp.ts";
import { withPeakGrowth } from "./peak-memory.ts";

const invert = kernel({ pixels: output("uint8") }, ({ pixels }, [i]) => {
  pixels.set(i, pixels.at(i).neg().add(255));
});

// This comes first, while the process's peak of memory is still low.
test("no step copies the pixels", async () => {
  const [width, height] = [1024, 32_768];
  const file = await sharp({ create: { width, height, channels: 3, background: "#102030" } })
    .png()
    .toBuffer();
  const byteLength = width * height * 3;
  await using device = await openDevice("cpu-native");

  const decoding = await withPeakGrowth(() => decode(file, device));
  using photo = decoding.result;
  expect(decoding.grownBytes / byteLength, "the decoded image, and its copies").to.be.within(0.8, 1.5);

  const launching = await withPeakGrowth(() => {
    device.stream.launch(invert, [photo.pixels.size], { pixels: photo.pixels });
    return device.synchronize();
  });
  expect(launching.grownBytes / byteLength, "copies for the launch").to.be.below(0.5);

  const encoding = await withPeakGrowth(() => encodePng(photo.pixels));
  expect(encoding.grownBytes / byteLength, "copies for the encoder").to.be.below(0.5);
  const corner = sharp(encoding.result).extract({ left: 0, top: 0, width: 1, height: 1 });
  expect([...(await corner.raw().toBuffer())]).to.eql([0xef, 0xdf, 0xcf]);
});

test("a kernel between the decoder and the encoder gives what sharp's own negate does", async () => {
  const raw = { width: 37, height: 23, channels: 3 } as const;
  const values = Uint8Array.from({ length: raw.width * raw.height * raw.channels }, (_, at) => at * 31);
  const file = await sharp(values, { raw }).png().toBuffer();
  await using device = await openDevice("cpu-native");

  using photo = await decode(file, device);
  device.stream.launch(invert, [photo.pixels.size], { pixels: photo.pixels });
  const result = await sharp(await encodePng(photo.pixels))
    .raw()
    .toBuffer({ resolveWithObject: true });

  expect(result.info).to.include(raw);
  expect(result.data).to.eql(await sharp(file).negate().raw().toBuffer());
});
