import { type DeviceImage, type ImageFormat, ResizableImage } from "@halyard/core";
import { input, inputImage, kernel, output, outputImage } from "@halyard/core/kernel";
import { PIXEL_LAYOUTS } from "@halyard/core/plugin";
import { check, equal, throwsCode } from "../../harness/assert.ts";
import { type Case, topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { exactHalf, hostArray } from "./elements.ts";
import { sequence, tensorOf, zeros } from "./evaluate.ts";

const [WIDTH, HEIGHT] = [7, 3];

function imageOf(t: CaseContext, format: ImageFormat, width = WIDTH, height = HEIGHT): DeviceImage {
  return t.own(t.device.createImage({ width, height, format }));
}

/** What a kernel sees in a channel whose level is a whole number below 256. */
function channelAt(format: ImageFormat, level: number): number {
  return format === "rgba8unorm" ? level / 255 : level;
}

function encodeLevels(format: ImageFormat, levels: readonly number[]): Uint8Array {
  const { dtype } = PIXEL_LAYOUTS[format];
  return new Uint8Array(
    hostArray(dtype, dtype === "float16" ? levels.map((level) => exactHalf(dtype, level)) : levels).buffer,
  );
}

/** The bytes of one row of pixels, after a kernel has stored `values` in its channels. */
async function stored(t: CaseContext, format: ImageFormat, values: readonly number[]): Promise<Uint8Array> {
  const paint = kernel({ x: input("float32", 2), image: outputImage(format) }, ({ x, image }, [i]) => {
    image.set(
      [0, i],
      sequence(4, (channel) => x.at(i, channel)),
    );
  });
  const width = values.length / 4;
  const image = imageOf(t, format, width, 1);
  t.device.stream.launch(paint, [width], { x: tensorOf(t, "float32", values, [width, 4]), image });
  return image.read();
}

function casesFor(format: ImageFormat): Case[] {
  const { channels } = PIXEL_LAYOUTS[format];
  const levels = sequence(WIDTH * HEIGHT * channels, (index) => 255 - 3 * index);
  const pixelAt = (y: number, x: number) => levels.slice((y * WIDTH + x) * channels, (y * WIDTH + x + 1) * channels);
  const eachPixel = (height: number, width: number, pixel: typeof pixelAt) =>
    sequence(height * width, (index) => pixel(Math.floor(index / width), index % width)).flat();
  return topic(
    "kernel images",
    {
      async [`a kernel reads ${format}, and gets 0 in every channel outside`](t) {
        const sample = kernel({ image: inputImage(format), seen: output("float32", 3) }, ({ image, seen }, [y, x]) => {
          for (const [channel, value] of image.at(y.sub(1), x.sub(1)).entries()) seen.set([y, x, channel], value);
        });
        const image = imageOf(t, format);
        image.write(encodeLevels(format, levels));
        const seen = zeros(t, "float32", [HEIGHT + 2, WIDTH + 2, channels]);
        t.device.stream.launch(sample, [HEIGHT + 2, WIDTH + 2], { image, seen });
        const expected = eachPixel(HEIGHT + 2, WIDTH + 2, (y, x) =>
          y % (HEIGHT + 1) && x % (WIDTH + 1) ? pixelAt(y - 1, x - 1) : Array(channels).fill(0),
        );
        for (const [index, actual] of (await seen.read()).entries()) {
          const value = channelAt(format, expected[index] as number);
          check(Math.abs(actual - value) <= value * 2 ** -21, `value ${index} is ${value}, but it is ${actual}`);
        }
      },

      async [`a kernel writes ${format}, drops what is outside and keeps the rest`](t) {
        const mirror = kernel({ from: inputImage(format), to: outputImage(format) }, ({ from, to }, [y, x]) => {
          to.set([y, x.add(2)], from.at(from.height.sub(1).sub(y), x));
        });
        const [from, to] = [imageOf(t, format), imageOf(t, format)];
        for (const image of [from, to]) image.write(encodeLevels(format, levels));
        t.device.stream.launch(mirror, [HEIGHT + 1, WIDTH], { from, to });
        const expected = eachPixel(HEIGHT, WIDTH, (y, x) => (x < 2 ? pixelAt(y, x) : pixelAt(HEIGHT - 1 - y, x - 2)));
        equal(await to.read(), encodeLevels(format, expected));
      },
    },
    ["kernels"],
  );
}

const copyRed = kernel({ from: inputImage("r32float"), to: outputImage("r32float") }, ({ from, to }, [y, x]) => {
  to.set([y, x], from.at(y, x));
});

export const imageCases: Case[] = [
  ...(Object.keys(PIXEL_LAYOUTS) as ImageFormat[]).flatMap(casesFor),
  ...topic(
    "kernel images",
    {
      async "a store to rgba8unorm clamps, and rounds to nearest"(t) {
        const values = [-1, 2, 1e30, -1e30, 0.5, 0.49 / 255, 0.51 / 255, 254.51 / 255];
        equal(await stored(t, "rgba8unorm", values), [0, 255, 255, 0, 128, 0, 1, 255]);
      },

      async "a store to rgba16float rounds to nearest, with ties to even"(t) {
        const expected = Uint16Array.of(0x6800, 0x6802, 0x7bff, 0xae66);
        equal(await stored(t, "rgba16float", [2049, 2051, 65519, -0.1]), new Uint8Array(expected.buffer));
      },

      async "a kernel sees only the part of a resizable image that is in use"(t) {
        const measure = kernel({ image: inputImage("r32float"), y: output("float32") }, ({ image, y }) => {
          const seen = [
            image.width.cast("float32"),
            image.height.cast("float32"),
            ...image.at(1, 2),
            ...image.at(1, 3),
          ];
          for (const [index, value] of seen.entries()) y.set(index, value);
        });
        const resizable = t.own(new ResizableImage(t.device, "r32float"));
        resizable.resize(8, 8).write(new Float32Array(64).fill(9));
        const image = resizable.resize(3, 2);
        image.write(Float32Array.of(1, 2, 3, 4, 5, 6));
        const y = zeros(t, "float32", [4]);
        t.device.stream.launch(measure, [1], { image, y });
        equal(await y.read(), [3, 2, 6, 0]);
      },

      "one image as input and output, or an image of another format, is refused"(t) {
        const { stream } = t.device;
        const to = imageOf(t, "r32float");
        throwsCode("INVALID_ARGUMENT", () => stream.launch(copyRed, [1, 1], { from: to, to }));
        const from = imageOf(t, "rgba8unorm");
        throwsCode("INVALID_ARGUMENT", () => stream.launch(copyRed, [1, 1], { from, to }), "rgba8unorm");
      },
    },
    ["kernels"],
  ),
];
