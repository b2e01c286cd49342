import { describe, expect, test } from "vitest";
import { input, inputImage, kernel, output, outputImage } from "../../src/kernel.ts";
import { PLAIN, RICH, runOnHost, typicalProgram } from "./host.ts";

const CHANNELS = [0.5, Number.NaN, 2051, -1];

describe.each([
  ["pitched", PLAIN],
  ["pitched, with float16", { ...PLAIN, float16: true }],
  ["native", RICH],
])("%s images", (_, target) => {
  test.each([
    ["rgba8unorm", Uint8Array, [128, 0, 255, 0], [Math.fround(128 / 255), 0, 1, 0]],
    ["rgba16float", Uint16Array, [0x3800, 0x7e00, 0x6802, 0xbc00], [0.5, Number.NaN, 2052, -1]],
    ["rgba32float", Float32Array, CHANNELS, CHANNELS],
    ["r32float", Float32Array, [0.5], [0.5]],
  ])("%s holds a pixel in its place, and nothing outside", (format, HostArray, stored, loaded) => {
    const count = stored.length;
    const paint = kernel({ x: input("float32"), image: outputImage(format) }, ({ x, image }, [column]) => {
      image.set(
        [1, column.add(1)],
        stored.map((_, channel) => x.at(channel)),
      );
    });
    const sample = kernel({ image: inputImage(format), y: output("float32", 2) }, ({ image, y }, [column]) => {
      for (const [channel, value] of image.at(1, column.add(1)).entries()) y.set([column, channel], value);
    });
    // Two pixels and a gap of one in each row.
    const data = new HostArray(6 * count).fill(7);
    const image = { data, width: 2, height: 2, rowPitch: 3 * count * HostArray.BYTES_PER_ELEMENT };
    runOnHost(paint, [2], { x: Float32Array.from(CHANNELS), image }, target);
    expect([...data]).toEqual([...Array(4 * count).fill(7), ...stored, ...Array(count).fill(7)]);

    const y = { data: new Float32Array(2 * count).fill(7), shape: [2, count] };
    runOnHost(sample, [2], { image, y }, target);
    expect([...y.data]).toEqual([...loaded, ...Array(count).fill(0)]);
    expect(typicalProgram(sample, target).images).toHaveLength(target.nativeImages ? 1 : 0);
  });
});
